"""The league that lines are valued against: their own, or the one in `baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import match_seasons
from truetalent.data.schema import PLAYER_SEASON
from truetalent.errors import InputError
from truetalent.options import describe_seasons
from truetalent.roles import PLAYING_TIME

type SeasonMap = Mapping[int | None, int | None]

# One team's playing time is 9 to 15 times its leader's, and two teams' at least 18 times.
_SINGLE_TEAM_RATIO = 18
# Less playing time than one lineup's is a handful of players, whatever their teams.
_HANDFUL_RATIO = 8


@dataclass(frozen=True)
class ReferenceLeague:
    """`dataset` has the lines to value, and `league` the baseline, in the seasons of `sources`.

    `combined` has both, as the population for parks, fielding and talent.
    """

    dataset: Dataset
    league: Dataset
    combined: Dataset
    sources: SeasonMap


def find_single_team_seasons(dataset: Dataset, seasons: Collection[int | None]) -> set[int | None]:
    """Return the seasons without two teams, by name or, without names, by playing time."""
    single_team_seasons = set() if dataset.is_builtin else set(seasons)
    for role, time_name in PLAYING_TIME.items():
        time, team_count = pl.col(time_name), pl.col("team").drop_nulls().n_unique()
        is_unnamed_league = (team_count == 0) & (time.sum() >= _SINGLE_TEAM_RATIO * time.max())
        is_named_league = (team_count > 1) & (time.sum() >= _HANDFUL_RATIO * time.max())
        if single_team_seasons:
            flags = (
                dataset.get_table(role)
                .group_by("season")
                .agg(is_league=is_named_league | is_unnamed_league)
            )
            single_team_seasons -= set(flags.filter("is_league")["season"])
    return single_team_seasons


def _map_league_seasons(dataset: Dataset, league: Dataset) -> SeasonMap:
    """Map each season to itself, or else to the league's only or, if unlabelled, latest one."""
    available = league.list_seasons()
    return {
        season: season if season in available else available[-1]
        for season in dataset.list_seasons()
        if season in available or len(available) == 1 or (season is None and available)
    }


def _combine_table(
    dataset: Dataset, league: Dataset, sources: SeasonMap, name: str
) -> pl.DataFrame:
    """Return the dataset's rows and, for other players or teams, the league's."""
    own, others = dataset.get_table(name), league.get_table(name)
    if name in PLAYING_TIME:
        others = pl.concat(
            others.filter(match_seasons([source])).with_columns(season=pl.lit(season, pl.Int64))
            for season, source in sources.items()
        )
    keys = [key for key in PLAYER_SEASON if key in own.columns]
    keys += ["team"] if name == "teams" else []
    others = others.join(own, on=keys, how="anti", nulls_equal=True, maintain_order="left")
    return pl.concat([own, others], how="diagonal_relaxed")


def build_reference_league(
    dataset: Dataset, seasons: Collection[int | None], league: Dataset | None
) -> ReferenceLeague:
    """Return the reference of `seasons`. A season in progress has the previous one's baseline."""
    if league is None:
        partial_season = dataset.season_in_progress
        earlier = [season for season in dataset.list_seasons() if season != partial_season]
        sources = {
            season: earlier[-1] if season is not None and season == partial_season else season
            for season in seasons
        }
        return ReferenceLeague(dataset, dataset, dataset, sources)
    matches = _map_league_seasons(dataset, league)
    if missing := [season for season in seasons if season not in matches]:
        raise InputError(
            f"The baseline {league.source} has no batting or pitching lines for "
            f"{describe_seasons(missing) or dataset.source}. Give `baseline` that season's league."
        )
    loaders = {
        name: partial(_combine_table, dataset, league, matches, name)
        for name in (*dataset.loaders, *league.loaders)
    }
    combined = replace(dataset, loaders=loaders)
    return ReferenceLeague(
        dataset, league, combined, {season: matches[season] for season in seasons}
    )
