"""Whether a dataset holds a whole league, and its union with the league that it is part of."""

from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import compute_rate
from truetalent.data.schema import PLAYER_SEASON
from truetalent.roles import PLAYING_TIME

PARTIAL_FILE = "leaders, one team, a few players, or batters with unmarked pitchers"
# One team's playing time is 9 to 15 times its leader's, and two teams' at least 18 times.
_SINGLE_TEAM_RATIO = 18
# Less playing time than one lineup's or rotation's is a handful of players, whatever their teams.
_HANDFUL_RATIO = {"batting": 8, "pitching": 4}
# In a whole league, over a twentieth of the players have under a sixth of the leader's time.
_PART_TIME_QUANTILE, _PART_TIME_SHARE = 0.05, 1 / 6
# In a season with fewer PA or outs than this, teams of full size may have no part-timers.
_LONG_SEASON_TIME = 300
_MINIMUM_TEAM_SIZE = {"batting": 8, "pitching": 2}
# Pitchers at bat show as a share of lines with more games than PA, which hit far below the league.
_PITCHER_GAMES, _PITCHER_SHARE, _PITCHER_HIT_RATIO = 10, 0.06, 0.7


def _find_mixed_seasons(dataset: Dataset) -> set[int | None]:
    """Return the seasons whose batting includes pitchers, with nothing to tell them apart."""
    batting = dataset.get_table("batting")
    if dataset.has_table("pitching") or batting["position"].count():
        return set()
    games, hits, at_bats = pl.col("g"), pl.col("h"), pl.col("ab")
    is_pitcher = (games >= _PITCHER_GAMES) & (pl.col("pa") < games)
    ratio = compute_rate(pl.when(is_pitcher).then(hits), at_bats) / compute_rate(hits, at_bats)
    is_mixed = (is_pitcher.mean() > _PITCHER_SHARE) & (ratio < _PITCHER_HIT_RATIO)
    flags = batting.filter(at_bats > 0).group_by("season").agg(is_mixed=is_mixed)
    return set(flags.filter("is_mixed")["season"])


@memoize
def find_partial_seasons(
    dataset: Dataset, role: str, *, counts_mixed: bool = True
) -> frozenset[int | None]:
    """Return the seasons in which the role's lines are not a league's, as `PARTIAL_FILE` says.

    A season in progress has the league of the season before. Without `counts_mixed`, a whole
    league with unmarked pitchers is a league.
    """
    if dataset.is_builtin:
        return frozenset()
    time, team_count = pl.col("time"), pl.first("team_count")
    is_unnamed_league = (team_count == 0) & (time.sum() >= _SINGLE_TEAM_RATIO * time.max())
    is_named_league = (team_count > 1) & (time.sum() >= _HANDFUL_RATIO[role] * time.max())
    has_teams = is_unnamed_league | is_named_league
    has_part_timers = time.quantile(_PART_TIME_QUANTILE) < _PART_TIME_SHARE * time.max()
    has_full_teams = (pl.len() >= _MINIMUM_TEAM_SIZE[role] * team_count) & (
        time.max() < _LONG_SEASON_TIME
    )
    flags = (
        dataset.get_table(role)
        .select(*PLAYER_SEASON, "team", time=PLAYING_TIME[role])
        .filter(time > 0)
        .with_columns(team_count=pl.col("team").drop_nulls().n_unique().over("season"))
        .group_by(PLAYER_SEASON)
        .agg(time.sum(), team_count)
        .group_by("season")
        .agg(is_league=has_teams & (has_part_timers | has_full_teams))
    )
    seasons = set(flags.filter(is_league=False)["season"])
    if role == "batting" and counts_mixed:
        seasons |= _find_mixed_seasons(dataset)
    if (current := dataset.season_in_progress) is not None:
        earlier = flags.filter(pl.col("season") < current)["season"].max()
        seasons = seasons | {current} if earlier in seasons else seasons - {current}
    return frozenset(seasons)


def _merge_tables(dataset: Dataset, league: Dataset, table_name: str) -> pl.DataFrame:
    own, others = dataset.get_table(table_name), league.get_table(table_name)
    if table_name == "people":
        # The league knows the birth dates and traits that a file of lines lacks.
        people = pl.concat([own, others], how="diagonal_relaxed")
        return people.group_by("player_id", maintain_order=True).first(ignore_nulls=True)
    keys = [key for key in PLAYER_SEASON if key in own.columns]
    keys += ["team"] if table_name == "teams" else []
    others = others.join(own, on=keys, how="anti", nulls_equal=True, maintain_order="left")
    return pl.concat([others, own], how="diagonal_relaxed")


def merge_datasets(dataset: Dataset, league: Dataset) -> Dataset:
    """Return `dataset` with the rows of `league` for every other player-season or team."""
    table_names = (*dataset.loaders, *league.loaders)
    return replace(
        dataset,
        loaders={name: partial(_merge_tables, dataset, league, name) for name in table_names},
    )
