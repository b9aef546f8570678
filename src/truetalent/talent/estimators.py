"""The five talent estimators, and the default that chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from truetalent.data.lines import USER_PREFIX
from truetalent.errors import InputError
from truetalent.inference.dirichlet import DirichletPrior, fit_dirichlet
from truetalent.inference.expected_prior import fit_expected_prior
from truetalent.inference.models import SampleModel
from truetalent.inference.multivariate import MultivariatePrior, fit_multivariate_prior
from truetalent.inference.scalar_prior import ScalarPrior, fit_sample_prior
from truetalent.inference.subsampling import (
    DEFAULT_SAMPLE_SIZE,
    REGRESSION_TARGETS,
    BirnbaumPrior,
    fit_subsample_prior,
    simulate_variances,
)
from truetalent.options import Names, check_choice, check_integer, list_names, refuse_options
from truetalent.roles import EVENT_NAMES
from truetalent.stats.events import list_recorded_counts
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import Stat
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.members import (
    check_member_count,
    fit_residual,
    select_members,
    select_reference_lines,
)
from truetalent.talent.multi_season.history import MULTI_SEASON
from truetalent.talent.multi_season.limitations import check_history, find_history_limitation
from truetalent.talent.observations import Observations, find_trial_events, select_recorded
from truetalent.talent.outcomes import (
    build_pessimistic_prior,
    expand_outcome_prior,
    get_outcome_matrix,
)
from truetalent.talent.prior import FittedPrior, HistoryPrior, Prior

_EXPECTED_COLUMNS = {
    "woba": ("xwoba", "est_woba"),
    "avg": ("xba", "xavg", "est_ba"),
    "obp": ("xobp",),
    "slg": ("xslg", "est_slg"),
    "iso": ("xiso",),
    "fip": ("xfip",),
    "era": ("xera", "xfip"),
}
# Fewer players cannot determine the correlations between events.
_MULTIVARIATE_MINIMUM = 150
# A few players have most of these events, and their extreme rates would distort the others.
_UNCORRELATED_EVENTS = ("ibb", "other")


def _has_levels(lines: PlayerSeasons) -> bool:
    """Return whether a file mixes minor-league levels."""
    name = f"{USER_PREFIX}level"
    return name in lines.frame and lines.frame[name].drop_nulls().n_unique() > 1


def _format_parameters(parameters: Sequence[float]) -> str:
    return ",".join(f"{value:g}" for value in parameters)


@dataclass(frozen=True)
class BirnbaumEstimator(TalentEstimator):
    """Phil Birnbaum's variance subtraction on equal subsamples (2019).

    Parameters:
        sample_size: The trials per subsample. Players with fewer are not in the population.
        repeats: The number of subsamples to simulate. Default: their exact limit.
        regress_to: The mean: "solved", "weighted", "unweighted" or "talent-weighted".
        seed: The seed of the simulated subsamples.
    """

    name = "birnbaum"
    sample_size: int = DEFAULT_SAMPLE_SIZE
    repeats: int | None = None
    regress_to: str = "solved"
    seed: int = 0

    def __post_init__(self) -> None:
        check_integer("sample_size", self.sample_size, 2)
        check_integer("repeats", self.repeats, 1, 100_000)
        check_integer("seed", self.seed, 0, 2**63)

    def _get_min_trials(self, lines: PlayerSeasons) -> int:
        return max(super()._get_min_trials(lines), self.sample_size)

    def fit_model(self, members: Observations) -> BirnbaumPrior:
        target, variances = check_choice("regress_to", self.regress_to, REGRESSION_TARGETS), None
        if self.repeats is not None:
            if members.event_values is None or members.residual is not None:
                refuse_options(
                    f"to {members.stat.label} here, which has no individual trials",
                    repeats=self.repeats,
                )
            is_trial = find_trial_events(members.stat, members.league)
            counts, values = (
                members.counts[:, is_trial],
                members.get_event_values("Subsampling")[is_trial],
            )
            variances = simulate_variances(
                counts.astype(np.intp), values, self.sample_size, self.repeats, self.seed
            )
        return fit_subsample_prior(members.sample, self.sample_size, target, variances)


@dataclass(frozen=True)
class BetaBinomialEstimator(TalentEstimator):
    """A beta prior for a proportion and a normal one otherwise, integrated over its parameters.

    Parameters:
        prior_by: Columns by which the prior's mean varies. Default: a file's `level`, if any.
        parameters: A given prior: Beta(A, B), or a normal's mean and SD. Default: fitted.
    """

    name = "beta-binomial"
    prior_by: Names = None
    parameters: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if self.parameters is not None:
            refuse_options("to a given prior", prior_by=self.prior_by)

    def _get_prior_columns(self, lines: PlayerSeasons) -> tuple[str, ...]:
        default = ("level",) if self.parameters is None and _has_levels(lines) else ()
        return tuple(list_names(self.prior_by)) or default

    def _describe_parameters(self) -> str | None:
        return None if self.parameters is None else _format_parameters(self.parameters)

    def fit_model(self, members: Observations) -> SampleModel:
        sample, stat = members.sample, members.stat
        if self.parameters is not None:
            mean, values = self.parameters[0], members.event_values
            typical = np.median(sample.values) if values is None else members.league.rates @ values
            if not sample.is_binomial and abs(mean - typical) > sample.trial_variance**0.5:
                raise InputError(
                    f"For {stat.label}, a `prior` of two numbers is a mean and an SD, and the mean "
                    f'{mean:g} is out of range. For Beta(A, B), choose a proportion: `stat="obp"`.'
                )
            return ScalarPrior.from_parameters(*self.parameters, is_binomial=sample.is_binomial)
        schema = pl.DataFrame(sample.covariates).schema
        for column in _EXPECTED_COLUMNS.get(stat.name, ()):
            if column in schema and schema[column].is_numeric():
                return fit_expected_prior(sample, column)
        return fit_sample_prior(sample)


@dataclass(frozen=True)
class DirichletEstimator(TalentEstimator):
    """Eric Daub's Dirichlet prior over all events (2021).

    Parameters:
        parameters: "daub", or the pseudo-counts of outs, walks, singles, doubles, triples and home
            runs (pitchers: outs in play, strikeouts, walks, hits in play and home runs). Default:
            fitted.
    """

    name = "dirichlet"
    parameters: Literal["daub"] | tuple[float, ...] | None = None

    def _describe_parameters(self) -> str | None:
        if self.parameters == "daub":
            return "Daub's"
        return None if self.parameters is None else _format_parameters(self.parameters)

    def fit_model(self, members: Observations) -> DirichletPrior:
        members.get_event_values("The dirichlet method")
        role, rates = members.stat.role, members.league.rates
        if self.parameters == "daub":
            parameters = build_pessimistic_prior(role, rates @ get_outcome_matrix(role))
            return expand_outcome_prior(role, list(parameters), rates)
        if self.parameters is not None:
            return expand_outcome_prior(role, self.parameters, rates)
        # An event that nobody had keeps the league's smoothed rate.
        alpha = fit_dirichlet(members.counts).alpha
        return DirichletPrior(np.where(alpha > 0, alpha, alpha.sum() * rates))


@dataclass(frozen=True)
class MultivariateEstimator(TalentEstimator):
    """A normal prior on one season's correlated event rates."""

    name = "multivariate"

    def fit_model(self, members: Observations) -> MultivariatePrior:
        members.get_event_values("The multivariate method")
        is_correlated = ~np.isin(EVENT_NAMES[members.stat.role], _UNCORRELATED_EVENTS)
        return fit_multivariate_prior(members.counts, members.league.rates, is_correlated)


@dataclass(frozen=True)
class MultiSeasonEstimator(TalentEstimator):
    """A Kalman smoother over each player's career, with parameters fitted to the major leagues.

    Players move between the AL and NL, so its population is always a whole league group.

    Parameters:
        look_ahead: Whether a season's estimate also uses the player's later seasons.
    """

    name = MULTI_SEASON
    look_ahead: bool = True

    def _fit_prior(self, lines: PlayerSeasons, stat: Stat) -> FittedPrior:
        refuse_options(
            "to the multi-season method", population_min_trials=lines.population.min_trials
        )
        check_history(lines.dataset, lines.role, lines.frame, look_ahead=self.look_ahead)
        members = select_members(lines, select_reference_lines(lines, is_whole_group=True), stat, 1)
        check_member_count(lines, members)
        observations = members.observations
        return HistoryPrior(
            f"{members.description}, and their {'other' if self.look_ahead else 'earlier'} seasons",
            observations.league,
            members.recorded_counts,
            fit_residual(observations),
            fit_sample_prior(observations.sample) if stat.other_counts else None,
            self.look_ahead,
        )


@dataclass(frozen=True)
class DefaultEstimator(TalentEstimator):
    """The most accurate estimator that each population supports.

    That is multi-season; without a history, multivariate; below 150 players, beta-binomial.

    Parameters:
        uses_history: Whether the multi-season estimator is a candidate.
        look_ahead: Whether its estimate of a season also uses the player's later seasons.
    """

    name = "default"
    uses_history: bool = True
    look_ahead: bool = True

    def _choose_estimator(
        self, lines: PlayerSeasons, stat: Stat
    ) -> tuple[TalentEstimator, str | None]:
        if _has_levels(lines):
            return BetaBinomialEstimator(), None
        reason = None
        if self.uses_history and lines.population.min_trials is None:
            reason = find_history_limitation(
                lines.dataset, lines.role, lines.frame, look_ahead=self.look_ahead
            )
            if reason is None:
                return MultiSeasonEstimator(self.look_ahead), None
        members = select_members(
            lines, select_reference_lines(lines), stat, self._get_min_trials(lines)
        )
        # A season in progress may record fewer events than the season that its prior comes from.
        has_events = members.observations.event_values is not None and set(
            members.recorded_counts
        ) <= set(list_recorded_counts(select_recorded(lines.frame, stat)))
        is_large = members.observations.lines.height >= _MULTIVARIATE_MINIMUM
        return (
            MultivariateEstimator() if has_events and is_large else BetaBinomialEstimator(),
            reason,
        )


@dataclass(frozen=True)
class SavedPriorEstimator(TalentEstimator):
    """Applies `prior`, which was fitted earlier, to every population."""

    prior: Prior

    def _fit_prior(self, lines: PlayerSeasons, stat: Stat) -> FittedPrior:
        return self.prior


ESTIMATORS: dict[str, type[TalentEstimator]] = {
    estimator.name: estimator
    for estimator in (
        BirnbaumEstimator,
        BetaBinomialEstimator,
        DirichletEstimator,
        MultivariateEstimator,
        MultiSeasonEstimator,
    )
}


def register_estimator[E: TalentEstimator](estimator: type[E]) -> type[E]:
    """Make the class `estimator` available as `method`, under its `name`. Works as a decorator."""
    existing = ESTIMATORS.get(estimator.name)
    if existing is not None and existing.__module__ == __name__:
        raise InputError(f"{estimator.name} is a built-in method. Choose another name.")
    ESTIMATORS[estimator.name] = estimator
    return estimator
