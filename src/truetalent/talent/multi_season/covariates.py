"""What is known of a player besides his event rates. Unknown values take the league's mean."""

from functools import lru_cache

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.panel import PLAYER_SEASON, Panel

type Covariates = dict[str, FloatArray]

_AGE_KNOTS = (24, 27, 31, 35)
_POSITIONS = ("C", "1B", "2B", "3B", "SS", "CF", "DH")


def center_covariates(panel: Panel, covariates: Covariates) -> Covariates:
    """Subtract each season's mean, weighted by playing time."""
    league, trials = panel.league, panel.counts["trials"]
    return {
        name: np.nan_to_num(values - league.average_seasons(values, trials)[league.season_index])
        for name, values in covariates.items()
    }


def _evaluate_columns(lines: pl.DataFrame, columns: dict[str, pl.Expr]) -> Covariates:
    frame = lines.with_columns(**columns).select(*columns).cast(pl.Float64)
    return {column.name: column.to_numpy() for column in frame}


def expand_age(age: FloatArray) -> Covariates:
    """Return a piecewise-linear basis of age."""
    age = np.clip(age, 19, 42)
    return {"age": age / 4} | {f"age_over_{k}": np.maximum(age - k, 0) / 4 for k in _AGE_KNOTS}


@lru_cache(maxsize=4)
def describe_profile(panel: Panel) -> Covariates:
    """Return age, build, handedness and position."""
    people = panel.dataset.get_table("people").unique("player_id", keep="first")
    lines = panel.lines.select("player_id", "age", "position").join(
        people, on="player_id", how="left", maintain_order="left"
    )
    columns = {
        "age": pl.col("age") + ((6 - pl.col("birth_month")) % 12 - 5.5).fill_null(0) / 12,
        "height": pl.col("height") / 2.5,
        "weight": pl.col("weight") / 20,
        "throws_left": 2 * (pl.col("throws") == "L"),
        "foreign": 2 * (pl.col("birth_country") != "USA"),
    }
    if panel.role == "batting":
        columns |= {f"bats_{side}": 2 * (pl.col("bats") == side) for side in "LB"}
        columns |= {name: 2 * (pl.col("position") == name) for name in _POSITIONS}
    return _evaluate_columns(lines, columns)


def _compare_rate(
    panel: Panel, count: FloatArray, exposure: FloatArray, prior: float
) -> FloatArray:
    """Return the log of a rate over the league's, regressed by `prior` units of exposure."""
    rates = panel.league.compute_rates(count, exposure)
    ratio = divide(count + prior * rates, (exposure + prior) * rates)
    return np.log(np.where(ratio > 0, ratio, np.nan))


@lru_cache(maxsize=4)
def describe_usage(panel: Panel) -> Covariates:
    """Return how the player was used, which reflects what his team knows of him."""
    x = panel.counts
    trials = x["trials"]
    share = panel.shares
    usage = {
        "root_share": 3 * np.sqrt(share),
        "share": 2 * share,
        "traded": 2.0 * panel.lines["team"].str.contains("/").fill_null(False).to_numpy(),
        "bunts": _compare_rate(panel, x["sh"], trials, 200),
        "flies": 4 * _compare_rate(panel, x["sf"], trials, 400),
    }
    awards = panel.dataset.get_table("awards").group_by(PLAYER_SEASON).len()
    joined = panel.lines.select(PLAYER_SEASON).join(
        awards, on=PLAYER_SEASON, how="left", maintain_order="left"
    )
    usage["awards"] = np.sqrt(joined["len"].fill_null(0).to_numpy())
    if panel.role == "batting":
        on_first = np.maximum(x["h"] + x["bb"] - x["hr"], 0)
        apps = (
            panel.dataset.get_table("appearances").group_by(PLAYER_SEASON).agg(pl.col("gs").sum())
        )
        gs = (
            panel.lines.select(PLAYER_SEASON)
            .join(apps, on=PLAYER_SEASON, how="left", maintain_order="left")["gs"]
            .cast(pl.Float64)
            .to_numpy()
        )
        return usage | {
            "trials_per_game": 6 * _compare_rate(panel, trials, x["g"], 5),
            "lineup": 20
            * _compare_rate(panel, np.maximum(trials - 1.1 * (x["g"] - gs), 0), gs, 10),
            "steals": _compare_rate(panel, x["sb"] + np.nan_to_num(x["cs"]), on_first, 20),
            "runs": 6 * _compare_rate(panel, np.maximum(x["r"] - x["hr"], 0), on_first, 60),
            "runs_batted_in": 6 * _compare_rate(panel, x["rbi"], x["h"] + 3 * x["hr"], 60),
            "double_plays": 4 * _compare_rate(panel, x["gidp"], trials, 300),
        }
    starts = divide(x["gs"], x["g"]) + 0 * x["gs"]
    start_share = (
        np.minimum(divide(22 * x["gs"], 22 * x["gs"] + 5 * (x["g"] - x["gs"])), 1) + 0 * x["gs"]
    )
    return usage | {
        "starts": 2 * start_share,
        "start_time": 2 * start_share * np.sqrt(share),
        "start_length": 8
        * starts
        * _compare_rate(panel, trials, x["gs"] + 0.22 * (x["g"] - x["gs"]), 3),
        "relief_length": 4
        * (1 - starts)
        * _compare_rate(panel, trials, x["gs"] + 0.22 * (x["g"] - x["gs"]), 3),
        "saves": 2 * np.sqrt(divide(x["sv"], x["g"] + 5)) * 2,
        "decisions": 4 * (1 - starts) * _compare_rate(panel, x["w"] + x["l"], trials, 200),
        "runs": 8 * _compare_rate(panel, x["r"], trials, 300),
        "wins": 4 * _compare_rate(panel, x["w"], x["w"] + x["l"], 12),
    }
