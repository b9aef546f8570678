"""Fielding runs from box scores, each term regressed by a fixed share."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import Seasons, compute_rate, select_stints
from truetalent.value.war.positions import STINT_KEYS

_LEAGUE = ["season", "league"]
_TEAM = [*_LEAGUE, "team"]
_LEAGUE_POSITION = [*_LEAGUE, "position"]
_TEAM_POSITION = [*_TEAM, "position"]
_INFIELD = ("1B", "2B", "3B", "SS")
# Term -> runs per event above expectation, times the share credited to the fielder.
_RUN_VALUES = {
    "range": 0.8 * 0.25,
    "team_hits_saved": 0.8 * 0.5,
    "errors": -0.6 * 0.75,
    "outfield_assists": 1.0 * 0.5,
    "double_plays": 0.45 * 0.25,
    "stolen_bases": -0.2 * 0.5,
    "caught_stealing": 0.45 * 0.5,
    "passed_balls": -0.28,
}
# A center fielder has this many more putouts per inning than a corner outfielder.
_CENTER_FIELD_EXCESS = 0.32
# Hits on balls in play vary with this power of a park's run factor.
_PARK_ELASTICITY = 0.4
_FULL_GAME_PA = 4


def _count_team_hits_saved(pitching: pl.DataFrame) -> pl.DataFrame:
    """Return each team's `hits_saved` on balls in play and its recorded `team_outs`."""
    hits = pl.col("h") - pl.col("hr")
    balls_in_play = pl.col("outs") - pl.col("so") + hits
    expected = balls_in_play * pl.col("park_factor") ** _PARK_ELASTICITY
    return (
        pitching.select(*_TEAM, "outs", hits_saved=-_compute_excess(hits, expected, _LEAGUE))
        .group_by(_TEAM)
        .agg(pl.sum("hits_saved"), team_outs=pl.sum("outs"))
    )


def _compute_excess(count: pl.Expr, exposure: pl.Expr, keys: list[str]) -> pl.Expr:
    return count - exposure * compute_rate(count, exposure).over(keys)


def _select_fielders(dataset: Dataset, batting: pl.DataFrame, seasons: Seasons) -> pl.DataFrame:
    """Return fielding rows with each one's `share` of his team's time at the position."""
    context = batting.group_by(STINT_KEYS).agg(
        pl.first("center_field_share"),
        game_length=(pl.sum("pa") / pl.sum("g") / _FULL_GAME_PA).fill_nan(1).clip(0.2, 1),
    )
    # Without innings, a substitute's few plate appearances per game show his partial games.
    has_innings = (pl.col("outs").is_not_null().all() & (pl.sum("outs") > 0)).over(_TEAM_POSITION)
    time = pl.when(has_innings).then("outs").otherwise(pl.col("g") * pl.col("game_length"))
    weighted = pl.col("time") * pl.when(pl.col("position") == "OF").then(
        1 + _CENTER_FIELD_EXCESS * pl.col("center_field_share").fill_null(1 / 3)
    ).otherwise(1)
    return (
        select_stints(dataset, "fielding", seasons)
        .filter(pl.col("position").is_in(["C", *_INFIELD, "OF"]))
        .drop_nulls(["po", "a", "e"])
        .join(context, on=STINT_KEYS, nulls_equal=True, maintain_order="left")
        .with_columns(time=time)
        .filter(pl.col("time") > 0)
        .with_columns(
            share=pl.col("time") / pl.sum("time").over(_TEAM_POSITION),
            range_share=weighted / weighted.sum().over(_TEAM_POSITION),
        )
    )


def _count_excess_events(fielders: pl.DataFrame) -> pl.DataFrame:
    """Return each term of `_RUN_VALUES` as events above the league's rate at the position."""
    position, plays = pl.col("position"), pl.col("plays")
    is_outfield, is_infield = position == "OF", position.is_in(_INFIELD)
    innings = pl.col("share") * pl.col("team_outs")
    has_steals = (position == "C") & pl.col("sb").is_not_null() & pl.col("cs").is_not_null()
    terms = {
        "range": (plays, pl.col("range_share") * pl.col("team_plays")),
        "errors": (pl.col("e"), pl.col("po") + pl.col("a") + pl.col("e")),
        "outfield_assists": (pl.when(is_outfield).then("a"), innings),
        "double_plays": (pl.when(position.is_in(["2B", "3B", "SS"])).then("dp"), innings),
        "stolen_bases": (pl.when(has_steals).then("sb"), innings),
        "caught_stealing": (pl.when(has_steals).then("cs"), innings),
        "passed_balls": (pl.when(position == "C").then("pb"), innings),
    }
    position_share = plays.sum().over(_LEAGUE_POSITION) / plays.sum().over(_LEAGUE)
    return (
        fielders.with_columns(plays=pl.when(is_outfield).then("po").when(is_infield).then("a"))
        .with_columns(team_plays=plays.sum().over(_TEAM))
        .with_columns(
            **{name: _compute_excess(*term, _LEAGUE_POSITION) for name, term in terms.items()},
            team_hits_saved=(pl.col("hits_saved") * position_share * pl.col("share")).fill_nan(
                None
            ),
        )
    )


def add_fielding_runs(
    dataset: Dataset, batting: pl.DataFrame, pitching: pl.DataFrame, seasons: Seasons
) -> pl.DataFrame:
    """Add `raw_fielding_runs` to batting stints; null in a league-season without fielding rows."""
    fielders = _select_fielders(dataset, batting, seasons).join(
        _count_team_hits_saved(pitching), on=_TEAM, how="left", nulls_equal=True
    )
    terms = (value * pl.col(name) for name, value in _RUN_VALUES.items())
    totals = (
        _count_excess_events(fielders)
        .group_by(STINT_KEYS)
        .agg(raw_fielding_runs=pl.sum_horizontal(terms).sum())
    )
    runs = pl.col("raw_fielding_runs")
    # A second stint with the same team shares the first one's total.
    stint_runs = runs.fill_null(0) / pl.len().over(STINT_KEYS)
    return batting.join(
        totals, on=STINT_KEYS, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(pl.when(runs.count().over(_LEAGUE) > 0).then(stint_runs))
