"""A fitted prior together with its league, as a value that applies to new lines."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, divide
from truetalent.data.lines import compute_weighted_mean, join_left
from truetalent.errors import InputError
from truetalent.inference.distributions import SUPPORTS, RatePosterior, ScalarPosterior, Spread
from truetalent.inference.models import EventModel, SampleModel
from truetalent.inference.scalar_prior import ScalarPrior
from truetalent.roles import FIP_PARK_ELASTICITY
from truetalent.stats.columns import build_column
from truetalent.stats.events import League, list_recorded_counts
from truetalent.stats.registry import CONSTANTS, STATS, Stat
from truetalent.talent.multi_season.history import HISTORY_SEASONS, MULTI_SEASON, History
from truetalent.talent.observations import Observations, observe_stat

# The weight per year of distance of other seasons, in a stat that the filter does not model.
_POOLING_DECAY = 0.6
# The same for ERA's excess over FIP, its regression, and its share of the park's effect beyond
# FIP's. They are about the best for the next season's ERA up to 2014.
_EXCESS_DECAY, _EXCESS_PRIOR_OUTS, _EXCESS_PARK_SHARE = 0.9, 5000, 0.4
_LAG = pl.col("_lag")


@dataclass(frozen=True)
class Prior:
    """A one-season prior: a result's `prior`, and the content of a prior file.

    Attributes:
        method: The estimator's name.
        population: The players whom it was fitted to.
        model: The fitted parameters.
        columns: The `prior_by` columns.
        role: The role of the lines; None for `shrink_rates`, as are `stat` and `league`.
        stat: The stat's name.
        league: The population's constants and event rates.
        counts: The event-defining counts that the population recorded.
        residual: The prior of the part of ERA that events do not explain.
    """

    method: str
    population: str
    model: SampleModel | EventModel
    columns: tuple[str, ...] = ()
    role: str | None = None
    stat: str | None = None
    league: League | None = None
    counts: tuple[str, ...] = ()
    residual: ScalarPrior | None = None

    def observe_lines(self, lines: pl.DataFrame, stat: Stat) -> Observations:
        """Return the observations of `stat` in `lines`, if the prior applies to them."""
        is_on_events = isinstance(self.model, EventModel)
        is_same_stat = self.stat == stat.name or (is_on_events and stat.name != "era")
        if self.league is None or self.role != stat.role or not is_same_stat:
            fitted = f"{self.role} {self.stat}" if self.role else "`shrink_rates()`"
            raise InputError(
                f"The prior was saved for {fitted}, not {stat.role} {stat.name}. "
                "Save it with the same `role` and `stat`."
            )
        constants = self.league.constants
        missing = [n for n in stat.inputs if n in CONSTANTS[stat.role] and n not in constants]
        if not missing:
            observations = observe_stat(lines, stat, self.league, self.counts, self.columns)
            recorded = list_recorded_counts(observations.lines)
            missing = [name for name in self.counts if is_on_events and name not in recorded]
        if missing:
            raise InputError(
                f"The {self.method} prior or these lines lack {', '.join(missing)}. "
                'Fit it with `method="beta-binomial"`.'
            )
        return observations

    def estimate_rates(self, observations: Observations, history: History) -> RatePosterior:
        """Return the true event rates of `observations`. A one-season prior ignores `history`."""
        if isinstance(self.model, SampleModel):
            return observations.expand_posterior(self.model.update(observations.sample))
        observations.get_event_values(f"The {self.method} method")
        return self.model.update(observations.counts)

    def estimate_value(self, observations: Observations, history: History) -> ScalarPosterior:
        """Return the talent of `observations`. A one-season prior ignores `history`."""
        if isinstance(self.model, SampleModel):
            return observations.restore_curvature(self.model.update(observations.sample))
        return observations.summarize_rates(
            self.estimate_rates(observations, history), self.residual
        )

    def summarize_spread(
        self, members: Observations, value: ScalarPosterior, interval: float
    ) -> Spread:
        """Return the spread, with its `interval`, among `members`, whose talent is `value`."""
        if isinstance(self.model, SampleModel):
            return self.model.summarize_spread(members.sample, interval)
        league, rates = members.league, self.model.get_population(len(members.league.rates))
        variance = league.compute_variance(members.stat, rates.rates, rates.covariance).item()
        variance += self.residual.sd_talent**2 if self.residual else 0
        mean = league.evaluate(members.stat, rates.rates).item()
        return members.sample.summarize_spread(variance, mean, interval)


@dataclass(frozen=True)
class HistoryPrior:
    """The multi-season prior, which is each player's own history. See `Prior` for the attributes.

    A stat of other counts than events has a `pooled` prior, which his nearby seasons update.
    """

    population: str
    league: League
    counts: tuple[str, ...]
    residual: ScalarPrior | None
    pooled: ScalarPrior | None
    look_ahead: bool
    method: ClassVar[str] = MULTI_SEASON
    columns: ClassVar[tuple[str, ...]] = ()

    def observe_lines(self, lines: pl.DataFrame, stat: Stat) -> Observations:
        return observe_stat(lines, stat, self.league, self.counts)

    def estimate_rates(self, observations: Observations, history: History) -> RatePosterior:
        return history.estimate_rates(observations.lines, look_ahead=self.look_ahead)

    def _discount_seasons(self, decay: float) -> pl.Expr:
        return pl.when((_LAG >= 0) | self.look_ahead).then(decay ** _LAG.abs())

    def _estimate_pooled(
        self, observations: Observations, history: History, prior: ScalarPrior
    ) -> ScalarPosterior:
        """Update `prior` with each player's own sample and his other seasons, discounted."""
        stat, sample = observations.stat, observations.sample
        discount = pl.when(_LAG != 0).then(self._discount_seasons(_POOLING_DECAY))
        weights, totals = _sum_seasons(
            observations, history, pl.col(stat.name), discount * build_column(stat.trials)
        )
        sizes = sample.trials + weights
        values = divide(sample.values * sample.trials + prior.mean * weights + totals, sizes)
        sample = replace(sample, values=values.clip(*SUPPORTS[observations.shape]), trials=sizes)
        return observations.restore_curvature(prior.update(sample))

    def _estimate_era(
        self, observations: Observations, history: History, rates: RatePosterior
    ) -> FloatArray:
        """Return FIP talent, plus the park's further effect and the lasting excess over FIP."""
        park_factor = pl.col("park_factor")
        park_effect = (
            _EXCESS_PARK_SHARE
            * pl.col("league_era")
            * (park_factor - park_factor**FIP_PARK_ELASTICITY)
        )
        outs, totals = _sum_seasons(
            observations,
            history,
            pl.col("era") - pl.col("fip") - park_effect,
            self._discount_seasons(_EXCESS_DECAY) * pl.col("outs"),
        )
        fip = self.league.evaluate(STATS["pitching"]["fip"], rates.rates)
        own_park = observations.lines.select(park_effect).to_series().to_numpy()
        return np.asarray(fip + own_park + totals / (outs + _EXCESS_PRIOR_OUTS))

    def estimate_value(self, observations: Observations, history: History) -> ScalarPosterior:
        if self.pooled is not None:
            return self._estimate_pooled(observations, history, self.pooled)
        rates = self.estimate_rates(observations, history)
        value = observations.summarize_rates(rates, self.residual)
        if observations.stat.name == "era":
            era = self._estimate_era(observations, history, rates)
            # Without the counts of FIP, the events' run values stand in.
            return replace(value, mean=np.where(era > 0, era, value.mean))
        # Outside an update, the filter cannot see a wOBA that comes without its counts.
        is_seen = observations.event_values is not None or history.is_imputed(observations.lines)
        return value if is_seen else observations.sample.update(value)

    def summarize_spread(
        self, members: Observations, value: ScalarPosterior, interval: float
    ) -> Spread:
        # The law of total variance, over the players' posteriors.
        variance = float(value.mean.var() + value.variance.mean())
        return members.sample.summarize_spread(variance, float(value.mean.mean()), interval)


type FittedPrior = Prior | HistoryPrior


def _sum_seasons(
    observations: Observations, history: History, value: pl.Expr, weight: pl.Expr
) -> FloatArray:
    """Return each player's sums of `weight`, and of `weight` times `value` above his league's.

    The sums are over his nearby seasons. `weight` may read their `_lag`, negative for later ones.
    """
    season, league_group = observations.lines.select("season", "league_group").row(0)
    excess = value - compute_weighted_mean(value, weight).over("season")
    sums = (
        history.nearby_lines.with_columns(_lag=season - pl.col("season"))
        .filter(_LAG.abs() <= HISTORY_SEASONS, value.is_not_null(), league_group=league_group)
        .select("player_id", weight=weight, total=weight * excess)
        .group_by("player_id")
        .sum()
    )
    joined = join_left(observations.lines.select("player_id"), sums, ["player_id"])
    return joined.drop("player_id").fill_null(0).to_numpy().T
