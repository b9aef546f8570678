"""The replacement level that FanGraphs and Baseball-Reference share: a .294 team."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP, Seasons, add_role_flags, compute_rate, select_stints
from truetalent.inference.distributions import get_normal_quantile
from truetalent.roles import PLAYING_TIME
from truetalent.stats.columns import build_column
from truetalent.stats.environment import (
    ENVIRONMENT_KEYS,
    add_environment,
    compute_runs_per_win,
    derive_batting_environment,
    derive_pitching_environment,
)
from truetalent.value.replacement.level_request import FULL_SEASON, LevelRequest
from truetalent.value.replacement.linearization import add_linear_rates, compute_standard_error

# 1,000 wins in 2,430 games, of which batters earn 570.
_WINS_PER_TEAM_GAME = {"batting": 570 / 4860, "pitching": 430 / 4860}
# Batters' lines omit outs on the bases, and home teams skip some ninth innings.
_OUTS_PER_TEAM_GAME = {"batting": 25.7, "pitching": 26.8}
_PA_PER_TEAM_GAME = 38
# A teams table whose games are further than this from the lines' covers other games.
_GAME_RATIO_RANGE = (0.8, 1.1)
# With fewer pitchers at bat than this, their average is unknown and they count as batters.
_MINIMUM_PITCHERS_AT_BAT = 10


def select_role_stints(dataset: Dataset, role: str, seasons: Seasons) -> pl.DataFrame:
    """Return flagged stints. `is_average_separate` marks the batting of pitchers."""
    stints = add_role_flags(dataset, select_stints(dataset, role, seasons), role)
    if role == "pitching":
        return stints.with_columns(is_average_separate=False)
    is_pitcher = ~pl.col("is_in_role")
    pitcher_count = (is_pitcher & (pl.col(PLAYING_TIME[role]) > 0)).sum().over(ENVIRONMENT_KEYS)
    return stints.with_columns(
        is_average_separate=is_pitcher & (pitcher_count >= _MINIMUM_PITCHERS_AT_BAT)
    )


def derive_runs_per_win(dataset: Dataset, seasons: Seasons) -> pl.DataFrame:
    """Return `runs_per_win` by season and league group, from pitching lines, else batting lines."""
    pitching = derive_pitching_environment(select_stints(dataset, "pitching", seasons))
    known = pitching.select(*ENVIRONMENT_KEYS, "runs_per_win").drop_nulls("runs_per_win")
    remaining = select_stints(dataset, "batting", seasons).join(
        known, on=ENVIRONMENT_KEYS, how="anti", nulls_equal=True, maintain_order="left"
    )
    if remaining.is_empty():
        return known
    scored = compute_runs_per_win(_OUTS_PER_TEAM_GAME["batting"] * pl.col("runs_per_out"))
    batting = derive_batting_environment(remaining)
    return pl.concat([known, batting.select(*ENVIRONMENT_KEYS, runs_per_win=scored)])


def derive_standard_runs(
    dataset: Dataset, role: str, stints: pl.DataFrame, runs_per_win: pl.DataFrame
) -> pl.DataFrame:
    """Return `runs_below_average` for each season and league group of the flagged `stints`."""
    if role == "batting":
        pa = pl.col("pa")
        outs_per_pa = compute_rate(build_column(lambda x: x.batting_outs), pa)
        games_per_pa = (outs_per_pa / _OUTS_PER_TEAM_GAME[role]).fill_null(1 / _PA_PER_TEAM_GAME)
        games, playing_time = games_per_pa * pa.sum(), (pa * ~pl.col("is_average_separate")).sum()
    else:
        games, playing_time = pl.sum("outs") / _OUTS_PER_TEAM_GAME[role], pl.sum("outs") / 3
    # Outside the main group, many scheduled games have no box score.
    schedules = (
        select_stints(dataset, "teams")
        .filter(league_group=MAIN_GROUP)
        .group_by(ENVIRONMENT_KEYS)
        .agg(scheduled=pl.sum("g"))
    )
    totals = stints.group_by(ENVIRONMENT_KEYS).agg(games=games, playing_time=playing_time)
    is_schedule_covered = (pl.col("scheduled") / pl.col("games")).is_between(*_GAME_RATIO_RANGE)
    team_games = pl.when(is_schedule_covered).then("scheduled").otherwise("games")
    runs = _WINS_PER_TEAM_GAME[role] * team_games * pl.col("runs_per_win")
    return add_environment(add_environment(totals, schedules), runs_per_win).select(
        *ENVIRONMENT_KEYS,
        runs_below_average=(FULL_SEASON[role] * runs / pl.col("playing_time")).fill_nan(None),
    )


def estimate_standard_level(request: LevelRequest) -> pl.DataFrame:
    """Return the rate of a .294 team's players. Only the league's rate is uncertain."""
    dataset, role, seasons = request.dataset, request.role, request.population.seasons
    stints = select_role_stints(dataset, role, seasons)
    runs = derive_standard_runs(dataset, role, stints, derive_runs_per_win(dataset, seasons))
    level = pl.col("league_rate") + pl.col("runs_below_average") / pl.col("runs_per_unit")
    margin = get_normal_quantile(request.interval) * pl.col("standard_error")
    return (
        add_environment(add_linear_rates(request), runs)
        .group_by("season", maintain_order=True)
        .agg(pl.mean("runs_below_average"), standard_error=compute_standard_error())
        .join(request.league, on="season", nulls_equal=True, maintain_order="left")
        .select("season", level=level, lower=level - margin, upper=level + margin)
        .with_columns(pl.col("level", "lower", "upper").clip(0))
    )
