"""WAR of projected lines, from nothing later than the season before."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import compute_weighted_mean, join_left, match_seasons, sum_recorded_rows
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.value.war.baseline import derive_baseline
from truetalent.value.war.pitcher_roles import add_pitcher_roles
from truetalent.value.war.positions import get_position_rate
from truetalent.value.war.reference_league import build_reference_league
from truetalent.value.war.runs import add_runs
from truetalent.value.war.stint_context import load_stints
from truetalent.value.war.wins import build_war_column

_PLAYER_GROUP = ["player_id", "league_group"]
# Each earlier season's weight in a projection of position and fielding.
_HISTORY_DECAY = 0.7
# Plate appearances of average fielding to regress by; the best for the next season in 1955-2014.
_FIELDING_PRIOR_PA = 800


def _summarize_history(stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Return each player's latest league and, for batters, his position and fielding."""
    season = pl.col("season").fill_null(0)
    latest = pl.last("league", "is_average_separate")
    stints = stints.with_columns(weight=_HISTORY_DECAY ** (season.max() - season)).sort(
        "season", PLAYING_TIME[role], "team"
    )
    if role == "pitching":
        return stints.group_by(_PLAYER_GROUP).agg(latest)
    pa = pl.col("pa")
    return (
        stints.with_columns(pl.col("pa", "raw_fielding_runs") * pl.col("weight"))
        .group_by(_PLAYER_GROUP)
        .agg(
            latest,
            position_rate=compute_weighted_mean(pl.col("position_rate"), pa),
            fielding_rate=sum_recorded_rows(pl.col("raw_fielding_runs"))
            / (pa.sum() + _FIELDING_PRIOR_PA),
        )
    )


def _value_season(dataset: Dataset, role: str, projected: pl.DataFrame) -> pl.Series:
    reference, target = build_reference_league(dataset), projected["season"][0]
    if reference.is_external:
        # Recognition gives a file without seasons its own.
        target = target or max(filter(None, reference.dataset.list_seasons())) + 1
        dataset, projected = (
            reference.league,
            projected.with_columns(season=pl.lit(target, pl.Int64)),
        )
    seasons = dataset.get_table(role)["season"].unique().sort()
    history = (seasons if target is None else seasons.filter(seasons < target)).tail(
        HISTORY_SEASON_COUNT
    )
    history = history if len(history) else seasons.filter(seasons.is_null())
    complete = [s for s in history if s is None or s != dataset.season_in_progress]
    if not complete or complete[-1] in reference.find_partial_seasons(role):
        return pl.Series([None] * projected.height, dtype=pl.Float64)
    stints = load_stints(dataset, role, history.to_list(), is_forecast=True)
    baseline = derive_baseline(dataset, role, stints.filter(match_seasons(complete[-1:])))
    given = projected.select(
        *_PLAYER_GROUP,
        "season",
        "position",
        "park_factor",
        *COUNTS[role],
        "^(reported_woba|assigned_position)$",
    )
    lines = join_left(given, _summarize_history(stints, role), _PLAYER_GROUP)
    lines = lines.with_columns(pl.col("is_average_separate").fill_null(False))
    if role == "batting":
        assigned = pl.coalesce("^assigned_position$", pl.lit(None, pl.String))
        lines = lines.with_columns(
            position_rate=pl.coalesce(
                get_position_rate(assigned), "position_rate", get_position_rate(pl.col("position"))
            ),
            raw_fielding_runs=pl.col("fielding_rate") * pl.col("pa"),
        )
    else:
        lines = add_pitcher_roles(lines)
    valued = add_runs(lines, baseline.map_seasons({target: complete[-1]}))
    return valued.select(build_war_column(role)).to_series()


def add_projected_war(dataset: Dataset, role: str, projected: pl.DataFrame) -> pl.DataFrame:
    """Add `war` in the role to one season's projected lines, whatever method projected them.

    The baseline is the last complete season's, at the standard replacement level, and
    `park_factor` is the park that the counts assume. `war` is null without a league.
    """
    return projected.with_columns(war=_value_season(dataset.get_imputed(), role, projected))
