"""The protocol of every talent estimator: `fit` gives a `TalentFit`, which predicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import polars as pl

from truetalent.data.population import POPULATION_KEYS
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.models import EventModel, SampleModel
from truetalent.options import DEFAULT_INTERVAL, describe_seasons
from truetalent.progress import track_progress
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import Stat
from truetalent.stats.support import StatOption, resolve_stats
from truetalent.talent.members import (
    check_member_count,
    fit_residual,
    select_members,
    select_reference_lines,
)
from truetalent.talent.multi_season.history import History
from truetalent.talent.observations import Observations
from truetalent.talent.posterior import Estimate, Posterior
from truetalent.talent.prior import FittedPrior, Prior
from truetalent.talent.spread import summarize_spread


class PopulationFit(NamedTuple):
    """One population's prior for one stat, its members' fewest trials, and any fallback's cause."""

    prior: FittedPrior
    min_trials: int
    fallback_reason: str | None


@dataclass(frozen=True)
class TalentFit:
    """Fitted priors, which apply to the same lines or to new ones.

    Attributes:
        stats: The fitted stats.
        fits: By stat name and then population, its fit or the reason that it has none.
    """

    stats: tuple[Stat, ...]
    fits: Mapping[str, Mapping[tuple[Any, ...], PopulationFit | str]] = field(repr=False)

    @property
    def prior(self) -> Prior | None:
        """The only prior, which `write_prior` can save; None for several, or for multi-season."""
        fit, *others = (fit for fits in self.fits.values() for fit in fits.values())
        return (
            fit.prior
            if not others and not isinstance(fit, str) and isinstance(fit.prior, Prior)
            else None
        )

    def _find_fit(self, stat: Stat, key: tuple[Any, ...]) -> PopulationFit:
        fits = self.fits[stat.name]
        if key not in fits and len(fits) > 1:
            raise InputError(f"The fit has several priors, and none for {key[1]}. Fit one season.")
        fit = fits.get(key, next(iter(fits.values())))
        if isinstance(fit, str):
            raise InsufficientDataError(fit)
        return fit

    def predict(self, lines: PlayerSeasons) -> Posterior:
        """Return the talent of `lines`. No line's estimate depends on which others are given.

        Each line gets the prior of its own season and league, or the only one that was fitted.
        """
        history, estimates = History(lines), []
        skipped: dict[str, list[int | None]] = {}
        for key, part in track_progress([*lines.split_populations().items()], "Estimating talent"):
            for stat in self.stats:
                try:
                    prior, _, reason = self._find_fit(stat, key)
                    observations = prior.observe_lines(part.frame, stat.base_stat)
                    value = prior.estimate_value(observations, history)
                    estimates.append(Estimate(stat, observations, value, prior, history, reason))
                except InsufficientDataError as error:
                    skipped.setdefault(str(error), []).append(key[1])
        if not estimates:
            raise InsufficientDataError(next(iter(skipped), "There are no lines to estimate."))
        notes = (
            f"Skipped {describe_seasons(years) or 'some rows'}: {text}"
            for text, years in skipped.items()
        )
        estimates.sort(key=lambda estimate: self.stats.index(estimate.stat))
        return Posterior(tuple(estimates), tuple(notes))

    def summarize_spread(
        self, posterior: Posterior, interval: float = DEFAULT_INTERVAL
    ) -> pl.DataFrame:
        """Return the spread of talent in each population and stat of this fit's `posterior`.

        `lower` and `upper` bound `sd_talent` with the probability `interval`.
        """
        rows = []
        for estimate in posterior.estimates:
            fit = self._find_fit(estimate.stat, estimate.lines.select(POPULATION_KEYS).row(0))
            rows.append(summarize_spread(estimate, fit.min_trials, interval))
        overrides = {"season": pl.Int64, "prior_trials": pl.Float64}
        return pl.DataFrame(rows, schema_overrides=overrides, infer_schema_length=None)


class TalentEstimator:
    """The base of every estimator. Settings go in the constructor, and `fit` changes nothing.

    An estimator of your own sets `name` and overrides `fit_model`.
    """

    name: ClassVar[str]

    def fit(self, lines: PlayerSeasons, stat: StatOption = None) -> TalentFit:
        """Fit each season and league group of `lines` separately.

        Parameters:
            lines: The population, from `load_player_seasons`.
            stat: One stat or several. Default: wOBA or FIP, or the best that the data supports.
        """
        stats = resolve_stats(lines.dataset, lines.frame, lines.role, stat)
        fits: dict[str, dict[tuple[Any, ...], PopulationFit | str]] = {s.name: {} for s in stats}
        for key, part in track_progress([*lines.split_populations().items()], "Fitting priors"):
            for definition in stats:
                try:
                    estimator, reason = self._choose_estimator(part, definition.base_stat)
                    prior = estimator._fit_prior(part, definition.base_stat)
                    fits[definition.name][key] = PopulationFit(
                        prior, estimator._get_min_trials(part), reason
                    )
                except InsufficientDataError as error:
                    fits[definition.name][key] = str(error)
        results = [fit for by_population in fits.values() for fit in by_population.values()]
        if all(isinstance(fit, str) for fit in results):
            raise InsufficientDataError(results[0])
        return TalentFit(tuple(stats), fits)

    def fit_model(self, members: Observations) -> SampleModel | EventModel:
        """Return the prior of `members`, one population's players with enough trials."""
        raise NotImplementedError

    def _choose_estimator(
        self, lines: PlayerSeasons, stat: Stat
    ) -> tuple[TalentEstimator, str | None]:
        """Return the estimator of one population, and why it replaces the multi-season one."""
        return self, None

    def _get_min_trials(self, lines: PlayerSeasons) -> int:
        return lines.population.min_trials or 1

    def _get_prior_columns(self, lines: PlayerSeasons) -> tuple[str, ...]:
        return ()

    def _describe_parameters(self) -> str | None:
        """Return the prior's parameters if they are given and not fitted."""
        return None

    def _fit_prior(self, lines: PlayerSeasons, stat: Stat) -> FittedPrior:
        columns, given = self._get_prior_columns(lines), self._describe_parameters()
        # Only a season in progress itself has its own `prior_by` columns.
        reference = lines.frame if columns else select_reference_lines(lines)
        members = select_members(lines, reference, stat, self._get_min_trials(lines), columns)
        observations = members.observations
        if given is None:
            check_member_count(lines, members)
        model = self.fit_model(observations)
        return Prior(
            self.name,
            members.description if given is None else f"none; the prior is {given}",
            model,
            columns,
            stat.role,
            stat.name,
            observations.league,
            members.recorded_counts,
            fit_residual(observations) if isinstance(model, EventModel) else None,
        )
