"""Tom Tango's Marcel: three weighted seasons, regressed to the league and adjusted for age."""

from collections.abc import Collection

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.lines import match_role
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, IDENTITY_COLUMNS, Forecast
from truetalent.schema import COUNTS, PLAYING_TIME
from truetalent.talent.multi_season.baseline import divide, extract_counts

MARCEL = "marcel"
_SEASON_WEIGHTS = {"batting": (5, 4, 3), "pitching": (3, 2, 1)}
# League-average playing time added to the weighted seasons: 1,200 PA, or 268 innings in outs.
_REGRESSION = {"batting": 1200, "pitching": 804}
_PLAYING_TIME_WEIGHTS = (0.5, 0.1, 0)
_PEAK_AGE, _YOUNG_SLOPE, _OLD_SLOPE = 29, 0.006, 0.003
# Counts that improve with the age factor by rising, and by falling.
_RISING = {"batting": "h doubles triples hr bb ibb hbp r rbi sb", "pitching": "so w"}
_FALLING = {"batting": "so", "pitching": "h hr bb ibb hbp r er l"}
# Tango's constants of playing time assume a leader with at least this many PA or outs.
_FULL_SEASON = 600


def _project_playing_time(
    history: FloatArray, counts: dict[str, FloatArray], role: str, leader: float
) -> FloatArray:
    """Return PA or outs from `history` (players by lags) and the projected `counts`."""
    constant: FloatArray | float = 200.0
    if role == "pitching":
        constant = 3 * (25 + 35 * divide(np.nan_to_num(counts["gs"]), counts["g"]).clip(0, 1))
    return np.asarray(history @ _PLAYING_TIME_WEIGHTS + constant * min(leader / _FULL_SEASON, 1))


def _regress_counts(
    values: FloatArray, time: FloatArray, league_rates: FloatArray, role: str
) -> FloatArray:
    """Return rates (counts by players) from `values` and `time`, whose last axis is the lag."""
    weights = np.array(_SEASON_WEIGHTS[role]) * ~np.isnan(values + league_rates)
    exposure = (weights * time).sum(axis=-1)
    expected = (weights * time * np.nan_to_num(league_rates)).sum(axis=-1)
    observed = (weights * np.nan_to_num(values)).sum(axis=-1)
    prior = _REGRESSION[role] * divide(expected, exposure)
    # Relative to the player's own league seasons, then rebased to the latest.
    return league_rates[..., 0] * (1 + divide(observed - expected, expected + prior))


def _reconcile_counts(counts: dict[str, FloatArray], role: str) -> None:
    """Restore the identities that separate regressions and age factors break."""
    known = {name: np.nan_to_num(values) for name, values in counts.items()}
    if role == "batting":
        others = sum(known[name] for name in ("bb", "hbp", "sh", "sf"))
        counts["pa"], counts["ab"] = np.ones_like(known["pa"]), np.maximum(1 - others, counts["h"])
    counts["ibb"] = np.where(counts["ibb"] > counts["bb"], counts["bb"], counts["ibb"])


def forecast_marcel(
    lines: pl.DataFrame, role: str, season: int, progress: float, player_ids: Collection[str]
) -> Forecast:
    """Project `season` from flagged `lines`, whose latest season counts as the first lag.

    With `progress` below 1 that is `season` itself, and the playing time is for its remainder.
    """
    last_season = season - (progress == 1)
    lines = lines.filter(pl.col("season").is_between(last_season - 2, last_season))
    lines = lines.sort("player_id", "season")
    index = lines["player_id"].rle_id().to_numpy()
    lags = last_season - lines["season"].to_numpy()
    x = extract_counts(lines, role)
    x["pa" if role == "batting" else "bf"] = x["trials"]

    def spread(values: FloatArray) -> FloatArray:
        table = np.zeros((*values.shape[:-1], index.max() + 1, HISTORY_SEASON_COUNT))
        table[..., index, lags] = values
        return table

    time = spread(np.nan_to_num(x[PLAYING_TIME[role]]))
    values = spread(np.array([x[name] for name in COUNTS[role]]))
    is_in_role = spread(lines.select(match_role(role)).to_series().to_numpy()) > 0
    is_counted = is_in_role & ~np.isnan(values)
    exposure = (is_counted * time).sum(axis=1, keepdims=True)
    totals = np.where(is_counted, values, 0).sum(axis=1, keepdims=True)
    league_rates = np.where(exposure > 0, divide(totals, exposure), np.nan)
    if progress < 1:
        league_rates[..., 0] = league_rates[..., 1]
    rates = _regress_counts(values, time, league_rates, role)

    players = lines.filter(pl.col("player_id").is_last_distinct()).select(
        *IDENTITY_COLUMNS, age=pl.col("age") + season - pl.col("season")
    )
    youth = _PEAK_AGE - players["age"].fill_null(_PEAK_AGE).clip(16, 50).to_numpy()
    factor = 1 + youth * np.where(youth > 0, _YOUNG_SLOPE, _OLD_SLOPE)
    counts = {
        name: rate * factor ** ((name in _RISING[role].split()) - (name in _FALLING[role].split()))
        for name, rate in zip(COUNTS[role], rates, strict=True)
    }
    _reconcile_counts(counts, role)
    games = {
        name: values[list(COUNTS[role]).index(name)].sum(axis=1)
        for name in ("g", "gs")
        if name in counts
    }
    history = time if progress == 1 else np.roll(time, -1, axis=1)
    playing_time = _project_playing_time(history, games, role, max(time.max(), 1))
    weights = np.array(_SEASON_WEIGHTS[role])
    trials_per_unit = 1 if role == "batting" else counts["bf"]
    players = players.with_columns(
        **counts, playing_time=playing_time * (1 if progress == 1 else 1 - progress)
    ).fill_nan(None)
    evidence = trials_per_unit * (time @ weights + _REGRESSION[role]) / weights.sum()
    is_listed = players["player_id"].is_in(list(player_ids)).to_numpy()
    return Forecast(MARCEL, players.filter(is_listed), evidence=evidence[is_listed])
