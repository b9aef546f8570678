"""WAR of projected lines, from nothing later than the season before."""

import polars as pl

from truetalent.api.valuation.context import find_single_team_seasons
from truetalent.lines import match_seasons
from truetalent.schema import COUNTS, PLAYING_TIME, Dataset
from truetalent.stats.environment import compute_runs_per_win, compute_weighted_mean
from truetalent.stats.registry import Line
from truetalent.value.baseline import derive_baseline
from truetalent.value.positions import get_position_rate
from truetalent.value.runs import add_runs
from truetalent.value.stints import load_stints
from truetalent.value.wins import PRIOR_PA, aggregate_recorded, build_war_column

_HISTORY_LENGTH = 3
# Each earlier season's weight in a projection of position and fielding.
_HISTORY_DECAY = 0.7
# Box-score replacement levels, in wins below average: per 600 PA, and per nine innings.
_BATTER_WINS, _RELIEVER_WINS, _STARTER_WINS = 1.85, 0.03, 0.12
_OUTS_PER_GAME = 26
# Outs in a start, and the share of all outs that starters record.
_OUTS_PER_START, _STARTER_SHARE = 16, 0.6


def _summarize_history(stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Return each player's latest league and park and, for batters, his position and fielding."""
    season = pl.col("season").fill_null(0)
    latest = pl.last("league", "league_group", "park_factor", "is_average_separate")
    stints = stints.with_columns(weight=_HISTORY_DECAY ** (season.max() - season)).sort(
        "season", PLAYING_TIME[role], "team"
    )
    if role == "pitching":
        return stints.group_by("player_id").agg(latest)
    pa = pl.col("pa")
    return (
        stints.with_columns(pl.col("pa", "raw_fielding_runs") * pl.col("weight"))
        .group_by("player_id")
        .agg(
            latest,
            position_rate=compute_weighted_mean(pl.col("position_rate"), pa),
            fielding_rate=aggregate_recorded("raw_fielding_runs")
            / (pa.sum() + PRIOR_PA["fielding_runs"]),
        )
    )


def _value_season(dataset: Dataset, role: str, projected: pl.DataFrame) -> pl.Series:
    target = projected["season"][0]
    seasons = dataset.get_table(role)["season"].unique().sort()
    history = (seasons if target is None else seasons.filter(seasons < target)).tail(
        _HISTORY_LENGTH
    )
    history = history if len(history) else seasons.filter(seasons.is_null())
    complete = [s for s in history if s is None or s != dataset.season_in_progress]
    if not complete or find_single_team_seasons(dataset, complete[-1:]):
        return pl.Series([None] * projected.height, dtype=pl.Float64)
    stints = load_stints(dataset, role, history.to_list(), is_forecast=True)
    baseline = derive_baseline(dataset, role, stints.filter(match_seasons(complete[-1:])))
    context = _summarize_history(stints, role)
    given = ["player_id", "season", "position", "park_factor", *COUNTS[role]]
    lines = pl.concat(
        [
            pl.DataFrame(schema=dict.fromkeys(COUNTS[role], pl.Float64) | {"position": pl.String}),
            projected.select(name for name in given if name in projected.columns),
        ],
        how="diagonal_relaxed",
    ).join(context, on="player_id", how="left", maintain_order="left")
    groups = baseline.environment["league_group"]
    lines = lines.with_columns(
        pl.col("park_factor").fill_null(1),
        pl.col("is_average_separate").fill_null(False),
        # The league of a player without history, or one that has folded, is the largest.
        league_group=pl.when(pl.col("league_group").is_in(groups.implode()))
        .then("league_group")
        .otherwise(
            pl.lit(stints.filter(match_seasons(complete[-1:]))["league_group"].mode().max())
        ),
    )
    if role == "batting":
        lines = lines.with_columns(
            pl.col("position_rate").fill_null(get_position_rate(pl.col("position"))),
            raw_fielding_runs=pl.col("fielding_rate") * pl.col("pa"),
        )
    valued = add_runs(lines, baseline.map_seasons({target: complete[-1]}))
    return valued.select(build_war_column(role)).to_series()


def add_projected_war(dataset: Dataset, role: str, projected: pl.DataFrame) -> pl.DataFrame:
    """Add `war` in the role to lines with `player_id`, `season` and fractional counts.

    The baseline is the last complete season's, at the standard replacement level. An optional
    `park_factor` is the park that the counts assume. A single team's `war` is null.
    """
    seasons = projected.with_row_index("_index").partition_by("season")
    frames = [rows.with_columns(war=_value_season(dataset, role, rows)) for rows in seasons]
    if not frames:
        return projected.with_columns(war=pl.lit(None, pl.Float64))
    return pl.concat(frames).sort("_index").drop("_index")


def _build_box_score_war(role: str) -> pl.Expr:
    x = Line(pl.col)
    if role == "pitching":
        starter_share = (_OUTS_PER_START * x.gs / x.outs).clip(0, 1).fill_null(_STARTER_SHARE)
        level = _RELIEVER_WINS + (_STARTER_WINS - _RELIEVER_WINS) * starter_share
        runs = x.league_era - x.fip.fill_null(x.era) / x.park_factor
        return pl.when(x.outs > 0).then((runs / x.runs_per_win + level) * x.innings / 9)
    rate = (x.wrc_plus / 100 - 1) * x.batter_runs_per_pa + get_position_rate(x.position).fill_null(
        0
    )
    runs = rate * x.pa + (x.sb * x.runs_sb + x.cs * x.runs_cs).fill_null(0)
    wins = runs / compute_runs_per_win(_OUTS_PER_GAME * x.runs_per_out) + _BATTER_WINS * x.pa / 600
    return pl.when("is_batter").then(wins)


def add_box_score_war(dataset: Dataset, role: str, projected: pl.DataFrame) -> pl.DataFrame:
    """Add `war` to one season's projected stats, from their own columns: it omits fielding.

    It is null for a single team, and for the batting of pitchers.
    """
    season = projected["season"][0]
    is_league = not find_single_team_seasons(dataset, [None if season is None else season - 1])
    return projected.with_columns(war=pl.when(is_league).then(_build_box_score_war(role)))
