"""Tom Tango's Marcel: three weighted seasons, regressed to the league and adjusted for age."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, divide
from truetalent.projection.forecast import FORECAST_IDENTITY, HISTORY_SEASON_COUNT, Forecast
from truetalent.roles import PLAYING_TIME, TRIAL_COUNT
from truetalent.talent.multi_season.league_rates import extract_counts

MARCEL = "marcel"
_SEASON_WEIGHTS = {"batting": (5, 4, 3), "pitching": (3, 2, 1)}
# League-average playing time added to the weighted seasons: 1,200 PA, or 268 innings in outs.
_REGRESSION = {"batting": 1200, "pitching": 804}
_PLAYING_TIME_WEIGHTS = (0.5, 0.1, 0)
_PEAK_AGE, _YOUNG_SLOPE, _OLD_SLOPE = 29, 0.006, 0.003
# Counts that improve with the age factor by rising, and by falling.
_RISING = {"batting": "h doubles triples hr bb ibb hbp r rbi sb reported_woba", "pitching": "so w"}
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


@dataclass(frozen=True)
class _RecentLines:
    """Each line's player index, lag, playing time and membership of the role."""

    index: IntArray
    lags: IntArray
    time: FloatArray
    is_in_role: BoolArray

    def regress(self, values: FloatArray, role: str, *, is_partial: bool) -> FloatArray:
        """Return each player's rate of a count, NaN if the latest whole season lacks it."""
        time, values = self.time * ~np.isnan(values), np.fmax(values, 0)
        totals, exposures = (
            np.bincount(self.lags, terms * self.is_in_role, HISTORY_SEASON_COUNT).astype(float)
            for terms in (values, time)
        )
        if is_partial:
            totals[0], exposures[0] = totals[1], exposures[1]
        league_rates = divide(totals, exposures)
        weights = (np.array(_SEASON_WEIGHTS[role], float) * (exposures > 0))[self.lags]
        exposure, expected, observed = (
            np.bincount(self.index, weights * terms).astype(float)
            for terms in (time, time * league_rates[self.lags], values)
        )
        prior = _REGRESSION[role] * divide(expected, exposure)
        # Relative to the player's own league seasons, then rebased to the latest.
        ratio = 1 + divide(observed - expected, expected + prior)
        return np.asarray(ratio * (league_rates[0] if exposures[0] > 0 else np.nan))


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
    """Project `season` from `lines`, whose latest season counts as the first lag.

    With `progress` below 1 that is `season` itself, and the playing time is for its remainder.
    """
    last_season = season - (progress == 1)
    lines = (
        lines.filter(pl.col("season").is_between(last_season - 2, last_season))
        .sort("player_id", "season", maintain_order=True)
        .with_columns(index=pl.col("player_id").rle_id(), lag=last_season - pl.col("season"))
    )
    x = extract_counts(lines, role)
    trials = x.pop("trials")
    is_unrecorded = (trials == 0) & (x[PLAYING_TIME[role]] > 0)
    x[TRIAL_COUNT[role]] = np.where(is_unrecorded, np.nan, trials)
    if role == "batting":
        # Regressed as a total, so that its rate per plate appearance is again wOBA.
        x["reported_woba"] = trials * lines["reported_woba"].to_numpy()
    index, lags = (lines[name].to_numpy().astype(np.intp) for name in ("index", "lag"))
    is_in_role = lines["is_in_role"].to_numpy()
    history = _RecentLines(index, lags, np.nan_to_num(x[PLAYING_TIME[role]]), is_in_role)
    time = np.zeros((index[-1] + 1, HISTORY_SEASON_COUNT))
    np.add.at(time, (index, lags), history.time)
    rates = [history.regress(values, role, is_partial=progress < 1) for values in x.values()]

    players = lines.filter(pl.col("index").is_last_distinct()).select(
        *FORECAST_IDENTITY, age=pl.col("age") + season - pl.col("season")
    )
    youth = _PEAK_AGE - players["age"].fill_null(_PEAK_AGE).clip(16, 50).to_numpy()
    factor = 1 + youth * np.where(youth > 0, _YOUNG_SLOPE, _OLD_SLOPE)
    counts = {
        name: rate * factor ** ((name in _RISING[role].split()) - (name in _FALLING[role].split()))
        for name, rate in zip(x, rates, strict=True)
    }
    _reconcile_counts(counts, role)
    games = {name: np.bincount(index, x[name]).astype(float) for name in ("g", "gs") if name in x}
    whole_time = time if progress == 1 else np.roll(time, -1, axis=1)
    playing_time = _project_playing_time(whole_time, games, role, max(time.max(), 1))
    weights = np.array(_SEASON_WEIGHTS[role])
    trials_per_unit = 1 if role == "batting" else np.fmax(counts["bf"], 1)
    remainder = 1 if progress == 1 else 1 - progress
    columns = counts | {"playing_time": np.maximum(playing_time, 1) * remainder}
    players = players.with_columns(
        pl.Series(name, values, nan_to_null=True) for name, values in columns.items()
    )
    # A tiny league's mean is no better known than its own sample allows.
    evidence = trials_per_unit * np.minimum(
        (time @ weights + _REGRESSION[role]) / weights.sum(), max(time.sum(), 1)
    )
    return Forecast(MARCEL, players, evidence=evidence).select_players(player_ids)
