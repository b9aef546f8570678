"""A population of one season's lines, and the prior fitted to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from truetalent.api.common.selection import describe_leagues
from truetalent.api.common.support import has_reported_woba_only
from truetalent.api.estimation.options import EstimatorOptions
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import MAIN_GROUP
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.schema import COUNTS, Dataset
from truetalent.stats.columns import get_stat_inputs
from truetalent.stats.registry import STATS, Stat
from truetalent.talent.dirichlet import DirichletPrior, build_pessimistic_prior, get_outcome_matrix
from truetalent.talent.observations import (
    League,
    Observations,
    observe_reported_woba,
    observe_stat,
    summarize_league,
)
from truetalent.talent.prior import (
    EVENT_METHODS,
    EventModel,
    Prior,
    SampleModel,
    fit_model,
    fit_residual,
)
from truetalent.talent.scalar import ScalarPrior

# Fewer players cannot determine the correlations between events.
_MULTIVARIATE_MINIMUM = 150
_CONSTANTS = {
    role: sorted(
        {name for stat in stats.values() for name in get_stat_inputs(stat)}
        - {*COUNTS[role], "park_factor"}
    )
    for role, stats in STATS.items()
}
# Counts that define events, so a prior on events applies only to lines with the same ones.
_EVENT_COUNTS = ("h", "doubles", "triples", "hr", "bb", "so")
_NOUNS = {
    ("batting", True): "batters",
    ("batting", False): "pitchers as batters",
    ("pitching", True): "pitchers",
    ("pitching", False): "position players as pitchers",
}


def select_covariates(lines: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame | None:
    """Return the `prior_by` columns, found in any letter case."""
    columns = []
    for name in names:
        key = {"pos": "position", "tm": "team", "lg": "league"}.get(name.lower(), name.lower())
        matches = [column for column in (key, f"reported_{key}") if column in lines.columns]
        if not (matches := [column for column in matches if lines[column].count()]):
            available = (
                c.name for c in lines[:, : lines.get_column_index("league_group")] if c.count()
            )
            raise InputError(
                f"Unknown prior_by column {name!r}. Choose from: {', '.join(available)}."
            )
        columns.append(matches[0])
    return lines.select(*dict.fromkeys(columns)) if columns else None


def observe_lines(
    lines: pl.DataFrame, stat: Stat, league: League, prior_by: Sequence[str] = ()
) -> Observations:
    """Return the observations of `stat`, from counts where the lines have them."""
    observe = observe_reported_woba if has_reported_woba_only(lines, stat) else observe_stat
    return observe(lines, stat, league, select_covariates(lines, prior_by))


def list_event_counts(lines: pl.DataFrame) -> tuple[str, ...]:
    """Return the event-defining counts that every line records."""
    return tuple(
        name for name in _EVENT_COUNTS if name in lines.columns and not lines[name].has_nulls()
    )


@dataclass(frozen=True)
class Population:
    """Candidate `lines`, all `observations` of them, and the `members` with enough trials."""

    lines: pl.DataFrame
    observations: Observations
    members: Observations
    description: str

    @classmethod
    def select(
        cls, dataset: Dataset, lines: pl.DataFrame, stat: Stat, options: EstimatorOptions
    ) -> Self:
        """Return the population among one season's lines that record `stat`."""
        first = {
            name: lines[name][0] for name in (*_CONSTANTS[stat.role], "is_batter", "is_pitcher")
        }
        constants = {name: first[name] for name in _CONSTANTS[stat.role] if first[name] is not None}
        league = summarize_league(lines, stat.role, constants)
        observations = observe_lines(lines, stat, league, options.prior_by)
        members = observations.select_players(observations.sample.trials >= options.minimum_trials)
        trials = members.sample.trials
        noun = _NOUNS[stat.role, first["is_batter" if stat.role == "batting" else "is_pitcher"]]
        if len(trials) < 2 and options.prior == "fitted":
            raise InsufficientDataError(
                f"A prior needs 2 {noun} with {options.minimum_trials:,} or more trials, and "
                f"{dataset.source} has {len(trials)}. "
                + "Lower --population-min-trials. " * bool(options.population_min_trials)
                + "A prior saved from a larger league (--save-prior) works as --prior FILE."
            )
        if dataset.source == BUILTIN_SOURCE:
            group = lines["league_group"][0]
            leagues = describe_leagues(lines) if group == MAIN_GROUP else group
            source = f"{leagues} {noun} of {lines['season'][0]}"
        else:
            source = f"{noun} in {dataset.source}"
        minimum = int(trials.min(initial=10**9))
        return cls(
            lines, observations, members, f"{len(trials):,} {source} with {minimum:,}+ trials"
        )

    def fit_prior(self, options: EstimatorOptions) -> Prior:
        """Return the prior that `options` choose, fitted to the members unless it is given."""
        members, stat = self.members, self.members.stat
        is_large = len(members.sample.values) >= _MULTIVARIATE_MINIMUM and members.has_events
        method = options.method or ("multivariate" if is_large else "beta-binomial")
        if method in EVENT_METHODS and not members.has_events:
            raise InsufficientDataError(
                f"The {method} method needs the columns AB, H, 2B, 3B, HR and BB. "
                "Use --method beta-binomial."
            )
        prior = Prior(
            method,
            self.description,
            self._build_given_model(options) or fit_model(method, members, options.settings),
            options.prior_by,
            stat.role,
            stat.name,
            members.league,
            list_event_counts(self.lines),
            fit_residual(members) if method in EVENT_METHODS else None,
        )
        if options.prior == "fitted":
            return prior
        given = (
            ",".join(f"{p:g}" for p in options.prior)
            if isinstance(options.prior, tuple)
            else "Daub's"
        )
        return replace(prior, population=f"none; the prior is {given}")

    def _build_given_model(self, options: EstimatorOptions) -> SampleModel | EventModel | None:
        role, rates = self.members.stat.role, self.members.league.rates
        if options.prior == "daub":
            parameters = build_pessimistic_prior(role, rates @ get_outcome_matrix(role))
            return DirichletPrior.from_outcomes(role, list(parameters), rates)
        if not isinstance(options.prior, tuple):
            return None
        if options.method == "dirichlet":
            return DirichletPrior.from_outcomes(role, options.prior, rates)
        sample = self.members.sample
        league_value = rates @ self.members.event_values if self.members.has_events else 0.3
        if (
            not sample.is_binomial
            and abs(options.prior[0] - league_value) > sample.trial_variance**0.5
        ):
            raise InputError(
                f"For {self.members.stat.label}, --prior A,B is a mean and an SD, and the mean "
                f"{options.prior[0]:g} is out of range. "
                "For Beta(A, B), choose a proportion such as --stat obp."
            )
        return ScalarPrior.from_parameters(*options.prior, is_binomial=sample.is_binomial)


def check_prior_applies(prior: Prior, lines: pl.DataFrame, stat: Stat) -> League:
    """Return the league of a saved prior, if it was fitted to the same kind of lines."""
    is_on_events = prior.method in EVENT_METHODS
    is_same_stat = prior.stat == stat.name or (is_on_events and stat.name != "era")
    if prior.league is None or prior.role != stat.role or not is_same_stat:
        fitted = f"{prior.role} {prior.stat}" if prior.role else "`shrink`"
        raise InputError(
            f"The prior was saved for {fitted}, not {stat.role} {stat.name}. "
            "Save it with the same --role and --stat."
        )
    constants = prior.league.constants
    has_constants = all(
        math.isfinite(constants.get(name, math.nan))
        for name in get_stat_inputs(stat)
        if name in _CONSTANTS[stat.role]
    )
    if not has_constants or (is_on_events and prior.counts != list_event_counts(lines)):
        raise InputError(
            f"The prior's league recorded {', '.join(prior.counts)}, and these lines record "
            f"{', '.join(list_event_counts(lines))}. Save it with --method beta-binomial."
        )
    return prior.league
