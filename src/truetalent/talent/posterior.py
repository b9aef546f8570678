"""Talent estimates: their tables and their draws."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS
from truetalent.errors import InputError
from truetalent.inference.distributions import SUPPORTS, RatePosterior, ScalarPosterior, draw_rates
from truetalent.options import DEFAULT_INTERVAL, check_interval, describe_seasons
from truetalent.roles import FIP_PARK_ELASTICITY
from truetalent.stats.career_lines import CAREER_COLUMNS
from truetalent.stats.columns import build_stat_column, convert_base_bounds, convert_base_values
from truetalent.stats.registry import Stat, resolve_stat_name
from truetalent.talent.multi_season.history import History
from truetalent.talent.observations import Observations
from truetalent.talent.prior import FittedPrior

ESTIMATE_COLUMNS = ("observed", "estimate", "lower", "upper")


@dataclass(frozen=True)
class Estimate:
    """One population's talent in `stat`. `value` and `observations` are of its base stat."""

    stat: Stat
    observations: Observations
    value: ScalarPosterior
    prior: FittedPrior
    history: History
    fallback_reason: str | None = None

    @property
    def lines(self) -> pl.DataFrame:
        """The estimated lines."""
        return self.observations.lines

    @property
    def season(self) -> int | None:
        """The lines' season."""
        season: int | None = self.lines["season"][0]
        return season

    def estimate_rates(self) -> RatePosterior:
        """Return each line's true event rates."""
        self.observations.get_event_values("Simulation")
        return self.prior.estimate_rates(self.observations, self.history)

    def _compute_park_effect(self) -> FloatArray:
        """Return what each line's park adds to a league-average player's stat."""
        league, stat = self.observations.league, self.observations.stat
        if stat.name == "fip":
            return league.evaluate(stat, league.rates) * (
                self.observations.park_factors**FIP_PARK_ELASTICITY - 1
            )
        # Runs vary with about the square of the rate of hits. Outs in play, event 0, absorb that.
        hits = league.rates * league.increments["h"]
        change = np.outer(np.sqrt(self.observations.park_factors) - 1, hits)
        change[:, 0] = -change.sum(axis=1)
        return np.nan_to_num(
            league.evaluate(stat, league.rates + change) - league.evaluate(stat, league.rates)
        )

    def summarize(self, interval: float, park_adjust: bool) -> pl.DataFrame:
        """Return one row per line."""
        stat, value = self.stat, self.value
        observed = self.lines.select(build_stat_column(stat.base_stat)).to_series().to_numpy()
        shifted = value.mean + np.sqrt(value.variance)
        values = np.array([observed, value.mean, shifted, *value.compute_interval(interval)])
        # A stat such as wRC+ is park-adjusted by definition.
        if park_adjust and "park_factor" not in stat.inputs:
            values = (values - self._compute_park_effect()).clip(*SUPPORTS[value.shape])
        observed, mean, shifted = convert_base_values(self.lines, stat, values[:3])
        bounds = convert_base_bounds(self.lines, stat, *values[3:])
        columns = (observed, mean, *bounds, np.abs(shifted - mean), observed - mean)
        return self.lines.select(
            *IDENTITY_COLUMNS,
            pl.lit(stat.name).alias("stat"),
            pl.Series("trials", self.observations.sample.trials).cast(pl.Int64),
            *map(
                partial(pl.Series, nan_to_null=True),
                (*ESTIMATE_COLUMNS, "sd", "luck"),
                columns,
                strict=True,
            ),
            pl.lit(self.prior.method).alias("method"),
            *("league", "position", "age", "park_factor", *EXTERNAL_IDENTIFIERS, "league_group"),
            *(name for name in CAREER_COLUMNS if name in self.lines),
        )


@dataclass(frozen=True, repr=False)
class Posterior:
    """Each line's talent, from `TalentFit.predict`. Tables and draws list the lines in one order.

    Attributes:
        estimates: One entry per population and stat.
        notes: The populations that were skipped, and why.
    """

    estimates: tuple[Estimate, ...]
    notes: tuple[str, ...] = ()

    @property
    def stats(self) -> list[Stat]:
        """The stats that have estimates."""
        return list(dict.fromkeys(estimate.stat for estimate in self.estimates))

    @property
    def method(self) -> str:
        """The names of the methods used."""
        return ", ".join(dict.fromkeys(estimate.prior.method for estimate in self.estimates))

    @property
    def population(self) -> str:
        """The population of the first stat's last season, which stands for the other seasons'."""
        estimates = sorted(self._select_stat(None), key=lambda estimate: estimate.season or 0)
        descriptions = list(dict.fromkeys(estimate.prior.population for estimate in estimates))
        if len({estimate.season for estimate in estimates}) > 1 and len(descriptions) > 1:
            return f"each season's own, such as {descriptions[-1]}"
        return "; ".join(descriptions[::-1])

    def _select_stat(self, stat: str | Stat | None) -> list[Estimate]:
        name = resolve_stat_name(self.stats[0] if stat is None else stat)
        if not (selected := [item for item in self.estimates if item.stat.name == name]):
            raise InputError(f"The fit has no estimates of {name}. Include it in `stat`.")
        return selected

    def list_notes(self) -> list[str]:
        """Return `notes`, and one on the seasons that the multi-season model cannot support."""
        fallbacks = [item for item in self.estimates if item.fallback_reason is not None]
        if not fallbacks:
            return list(self.notes)
        seasons = describe_seasons([item.season for item in fallbacks])
        return [
            *self.notes,
            f"The {Posterior(tuple(fallbacks)).method} method replaces multi-season"
            f"{seasons and ' in ' + seasons}: {fallbacks[-1].fallback_reason}.",
        ]

    def summarize_stat(
        self,
        stat: str | Stat | None = None,
        interval: float = DEFAULT_INTERVAL,
        *,
        park_adjust: bool = False,
    ) -> pl.DataFrame:
        """Return each line's `observed`, `estimate`, `lower`, `upper`, `sd` and `luck`.

        Parameters:
            stat: One of the fitted stats. Default: the first.
            interval: The probability mass between `lower` and `upper`.
            park_adjust: Whether to remove the park's effect from every value.
        """
        check_interval(interval)
        return pl.concat(item.summarize(interval, park_adjust) for item in self._select_stat(stat))

    def summarize_stats(
        self, interval: float = DEFAULT_INTERVAL, *, park_adjust: bool = False
    ) -> pl.DataFrame:
        """Return the rows of `summarize_stat` for every stat, with `interval` and `park_adjust`."""
        return pl.concat(
            self.summarize_stat(s, interval, park_adjust=park_adjust) for s in self.stats
        )

    def draw_stat(
        self, draw_count: int, seed: int | np.random.Generator = 0, stat: str | Stat | None = None
    ) -> FloatArray:
        """Return draws of talent, draws by lines.

        Parameters:
            draw_count: The number of draws for each line.
            seed: The seed or the generator of the random numbers.
            stat: One of the fitted stats. Default: the first.
        """
        generator, draws = np.random.default_rng(seed), []
        for item in self._select_stat(stat):
            values = item.value.compute_quantile(generator.random((draw_count, item.lines.height)))
            draws.append(convert_base_values(item.lines, item.stat, values))
        return np.hstack(draws)

    def draw_rates(self, draw_count: int, seed: int | np.random.Generator = 0) -> FloatArray:
        """Return draws of true event rates: draws by lines by the role's `EVENT_NAMES`.

        Parameters:
            draw_count: The number of draws for each line.
            seed: The seed or the generator of the random numbers.
        """
        generator = np.random.default_rng(seed)
        rates = (item.estimate_rates() for item in self._select_stat(None))
        return np.hstack([draw_rates(item, draw_count, generator) for item in rates])

    def __repr__(self) -> str:
        names = ", ".join(stat.name for stat in self.stats)
        return f"<Posterior of {names}, {self.method} method: {self.population}>"
