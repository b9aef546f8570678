"""The lines that a prior is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from truetalent.data.lines import MAIN_GROUP
from truetalent.data.population import POPULATION_KEYS, Population, describe_leagues
from truetalent.errors import InsufficientDataError
from truetalent.inference.scalar_prior import ScalarPrior, fit_sample_prior
from truetalent.roles import PLAYER_NOUNS
from truetalent.stats.events import list_recorded_counts, summarize_league
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.stats.registry import Stat
from truetalent.talent.observations import Observations, observe_stat, select_recorded

_OUTSIDE_NOUNS = {"batting": "pitchers as batters", "pitching": "position players as pitchers"}


@dataclass(frozen=True)
class Members:
    """The `observations` of a population's players with enough trials, and its statement."""

    observations: Observations
    recorded_counts: tuple[str, ...]
    description: str


def select_reference_lines(lines: PlayerSeasons, *, is_whole_group: bool = False) -> pl.DataFrame:
    """Return the lines that represent the one population of `lines`.

    A season in progress may list only a few players, so the season before represents it.
    """
    group, season, is_in_role = lines.frame.select(POPULATION_KEYS).row(0)
    is_partial = season is not None and season == lines.dataset.season_in_progress
    if not (is_partial or (is_whole_group and lines.population.leagues)):
        return lines.frame
    population = Population(lines.role, (season - 1 if is_partial else season,))
    reference = build_player_seasons(lines.dataset, population).filter(
        league_group=group, is_in_role=is_in_role
    )
    return reference.frame if len(reference) else lines.frame


def select_members(
    lines: PlayerSeasons,
    reference: pl.DataFrame,
    stat: Stat,
    min_trials: int,
    prior_by: Sequence[str] = (),
) -> Members:
    """Return the members among `reference`, which has one population."""
    reference, role = select_recorded(reference, stat), lines.role
    counts = list_recorded_counts(reference)
    observations = observe_stat(
        reference, stat, summarize_league(reference, role), counts, prior_by
    )
    observations = observations.select_rows(observations.sample.trials >= min_trials)
    group, season, is_in_role = reference.select(POPULATION_KEYS).row(0)
    noun = PLAYER_NOUNS[role] if is_in_role else _OUTSIDE_NOUNS[role]
    source = f"{noun} in {lines.dataset.source}"
    if lines.dataset.is_builtin:
        source = (
            f"{describe_leagues(reference) if group == MAIN_GROUP else group} {noun} of {season}"
        )
    trials = observations.sample.trials
    minimum = int(trials.min()) if len(trials) else min_trials
    return Members(observations, counts, f"{len(trials):,} {source} with {minimum:,}+ trials")


def fit_residual(observations: Observations) -> ScalarPrior | None:
    """Fit the prior of the part of the stat that events do not explain, if it has one."""
    residual = observations.residual
    return None if residual is None or len(residual.values) < 2 else fit_sample_prior(residual)


def check_member_count(lines: PlayerSeasons, members: Members) -> None:
    """Require the two players that a fitted prior needs."""
    if members.observations.lines.height < 2:
        advice = "Lower `population_min_trials`. " if lines.population.min_trials else ""
        raise InsufficientDataError(
            f"A prior needs 2 players, and the population is {members.description}. {advice}"
            "A prior saved from a larger league with `save_prior` works as `prior`."
        )
