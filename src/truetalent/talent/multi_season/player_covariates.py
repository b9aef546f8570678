"""What is known of a player besides his event rates, centred on his season and of about unit SD.

An unknown value takes the season's mean.
"""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, NamedArrays, divide

if TYPE_CHECKING:
    from truetalent.talent.multi_season.panel import Panel

_AGE_KNOTS = (24, 27, 31, 35)
_POSITIONS = ("C", "1B", "2B", "3B", "SS", "CF", "DH")
# No covariate extrapolates beyond this.
COVARIATE_LIMIT = 5
# Batters faced in a relief appearance, as a share of those in a start.
_RELIEF_LENGTH = 0.22
_SUBSTITUTE_PA = 1.1


def average_seasons(panel: Panel, values: FloatArray) -> FloatArray:
    """Return each season's mean of `values`, weighted by playing time."""
    return panel.league.average_seasons(values, panel.counts["trials"])


def _center(panel: Panel, values: FloatArray) -> FloatArray:
    return values - average_seasons(panel, values)[panel.league.season_index]


def _center_covariates(panel: Panel, covariates: NamedArrays) -> NamedArrays:
    return {
        name: np.nan_to_num(_center(panel, values)).clip(-COVARIATE_LIMIT, COVARIATE_LIMIT)
        for name, values in covariates.items()
    }


def _standardize(panel: Panel, values: FloatArray) -> FloatArray:
    centred = _center(panel, values)
    return divide(centred, np.sqrt(average_seasons(panel, centred**2))[panel.league.season_index])


def _evaluate_columns(lines: pl.DataFrame, **columns: pl.Expr) -> NamedArrays:
    frame = lines.select(**columns).cast(pl.Float64)
    return {column.name: column.to_numpy() for column in frame}


def expand_age(age: FloatArray) -> NamedArrays:
    """Return a piecewise-linear basis of age."""
    age = np.clip(age, 19, 42)
    return {"age": age / 4} | {f"age_over_{k}": np.maximum(age - k, 0) / 4 for k in _AGE_KNOTS}


def build_profile(panel: Panel) -> tuple[FloatArray, NamedArrays]:
    """Return each line's age, and its covariates of build, handedness, origin and position."""
    columns = {
        "age": pl.col("age") + ((6 - pl.col("birth_month")) % 12 - 5.5).fill_null(0) / 12,
        "height": pl.col("height"),
        "weight": pl.col("weight"),
        "throws_left": 2 * (pl.col("throws") == "L"),
        "born_outside_usa": 2 * (pl.col("birth_country") != "USA"),
    }
    if panel.role == "batting":
        columns |= {f"bats_{side}": 2 * (pl.col("bats") == side) for side in "LB"}
        columns |= {name: 2 * (pl.col("position") == name) for name in _POSITIONS}
    profile = _evaluate_columns(panel.lines, **columns)
    # Standardized, so that centimetres and kilograms support too.
    profile |= {name: _standardize(panel, profile[name]) for name in ("height", "weight")}
    return profile.pop("age"), _center_covariates(panel, profile)


def _compare_rate(
    panel: Panel, count: FloatArray, exposure: FloatArray, prior: float
) -> FloatArray:
    """Return the log of a rate over the league's, regressed by `prior` units of exposure."""
    rates = panel.league.compute_rates(count + 0 * exposure, exposure)
    ratio = divide(count + prior * rates, (exposure + prior) * rates)
    return np.log(np.where(ratio > 0, ratio, np.nan))


def _build_batting_usage(panel: Panel) -> NamedArrays:
    x, trials = panel.counts, panel.counts["trials"]
    on_base = np.maximum(x["h"] + x["bb"] - x["hr"], 0)
    starts = panel.lines["field_starts"].to_numpy()
    # Plate appearances per start measure the place in the batting order.
    trials_in_starts = np.maximum(trials - _SUBSTITUTE_PA * (x["g"] - starts), 0)
    return {
        "trials_per_game": 6 * _compare_rate(panel, trials, x["g"], 5),
        "lineup": 20 * _compare_rate(panel, trials_in_starts, starts, 10),
        "steals": _compare_rate(panel, x["sb"] + np.nan_to_num(x["cs"]), on_base, 20),
        "runs": 6 * _compare_rate(panel, np.maximum(x["r"] - x["hr"], 0), on_base, 60),
        "runs_batted_in": 6 * _compare_rate(panel, x["rbi"], x["h"] + 3 * x["hr"], 60),
        "double_plays": 4 * _compare_rate(panel, x["gidp"], trials, 300),
    }


def _build_pitching_usage(panel: Panel) -> NamedArrays:
    x, trials = panel.counts, panel.counts["trials"]
    workload = x["gs"] + _RELIEF_LENGTH * (x["g"] - x["gs"])
    starts = (x["gs"] / np.where(workload > 0, workload, np.nan)).clip(0, 1)
    length = _compare_rate(panel, trials, workload, 3)
    in_play = np.maximum(trials - x["so"] - x["bb"] - np.nan_to_num(x["hr"]), 0)
    # A pitcher's own fielding chances come from ground balls, which are seldom home runs.
    assists, putouts = (panel.lines[name].to_numpy() for name in ("assists", "putouts"))
    return {
        "assists": 5 * _compare_rate(panel, assists, in_play, 200),
        "putouts": 4 * _compare_rate(panel, putouts, in_play, 250),
        "starts": 2 * starts,
        "start_time": 2 * starts * np.sqrt(panel.shares),
        "start_length": 8 * starts * length,
        "relief_length": 4 * (1 - starts) * length,
        "saves": 4 * np.sqrt(x["sv"] / (x["g"] + 5)),
        "decisions": 4 * (1 - starts) * _compare_rate(panel, x["w"] + x["l"], trials, 200),
        "runs": 8 * _compare_rate(panel, x["r"], trials, 300),
        "wins": 4 * _compare_rate(panel, x["w"], x["w"] + x["l"], 12),
    }


def _fill_usage(panel: Panel, values: FloatArray) -> FloatArray:
    """Predict from playing time a covariate that a whole season in progress lacks."""
    is_current = panel.progress[panel.league.season_index] < 1
    if not is_current.any() or not np.isnan(values[is_current]).all():
        return values
    root_share = _center(panel, np.sqrt(panel.shares))
    weights = panel.counts["trials"] * panel.league.is_in_role * ~np.isnan(values)
    covariance = (weights * root_share) @ np.nan_to_num(_center(panel, values))
    return np.where(is_current, root_share * divide(covariance, weights @ root_share**2), values)


def build_usage(panel: Panel) -> NamedArrays:
    """Return how the player was used, which reflects what his team knows of him."""
    x, trials = panel.counts, panel.counts["trials"]
    is_finished = panel.progress[panel.league.season_index] == 1
    awards = np.nan_to_num(panel.lines["awards"].to_numpy())
    postseason = (panel.total_trials - trials).clip(0)
    is_traded = panel.lines["team"].str.contains("/", literal=True).fill_null(False).to_numpy()
    usage = {
        "root_share": 3 * np.sqrt(panel.shares),
        "share": 2 * panel.shares,
        "traded": 2.0 * is_traded,
        "bunts": _compare_rate(panel, x["sh"], trials, 200),
        "flies": 4 * _compare_rate(panel, x["sf"], trials, 400),
        "awards": np.where(is_finished, np.sqrt(awards), np.nan),
        "postseason": np.where(is_finished, np.sqrt(postseason) / 3, np.nan),
    }
    build = _build_batting_usage if panel.role == "batting" else _build_pitching_usage
    usage |= build(panel)
    return _center_covariates(panel, {name: _fill_usage(panel, x) for name, x in usage.items()})
