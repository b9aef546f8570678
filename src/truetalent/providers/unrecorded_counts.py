"""The counts that an update lacks: those that its rates determine, and the others' expectations."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, NamedArrays
from truetalent.data.imputation import Imputation
from truetalent.errors import InputError
from truetalent.providers.prior_rates import RecentHistory
from truetalent.providers.unrecorded_events import infer_events, list_reported_stats
from truetalent.roles import OPTIONAL_COUNTS
from truetalent.stats.columns import read_input
from truetalent.stats.formulas import Formula, Line, list_inputs

_START_TRIALS, _RELIEF_TRIALS = 22.5, 4.5
# A count, its exposure, and the exposure that its rate is regressed by. An exposure may read the
# counts before it. Of two rules for a count, the first whose exposure is known applies.
_RULES: Mapping[str, tuple[tuple[str, Formula, float], ...]] = {
    "batting": (
        ("g", lambda x: x.pa, 60),
        ("r", lambda x: x.times_on_base + 2 * x.hr, 300),
        ("rbi", lambda x: x.total_bases + x.hr, 400),
        ("sb", lambda x: x.times_on_base - x.hr, 20),
        ("cs", lambda x: x.sb + 0.03 * x.times_on_base, 40),
    ),
    "pitching": (
        ("g", lambda x: x.gs + np.maximum(x.bf - _START_TRIALS * x.gs, 0) / _RELIEF_TRIALS, 50),
        ("g", lambda x: x.bf, 10),
        ("gs", lambda x: np.clip((x.bf - _RELIEF_TRIALS * x.g) / 18, 0, x.g), 10),
        ("sv", lambda x: x.g - x.gs, 25),
        ("w", lambda x: x.outs, 1500),
        ("l", lambda x: x.er + 0.05 * x.outs, 300),
        ("sh", lambda x: x.bf, 1500),
        ("sf", lambda x: x.bf, 1500),
    ),
}
_INTEGER_COUNTS = ("g", "gs", "pa", "bf", "outs")
# Rates determine a count if they leave less than this share of its Poisson variance.
_DETERMINED_VARIANCE = 0.4
# OPS reaches 5 for a batter who only hits home runs.
_MAXIMUM_AVERAGE = 5


class CompletedRows(NamedTuple):
    """An update's rows with the counts that they determine, and with every count's expectation."""

    recorded: pl.DataFrame
    imputed: pl.DataFrame
    imputation: Imputation


def check_rates(rows: pl.DataFrame, role: str, source: str) -> None:
    """Raise at a reported rate that no line can have."""
    for stat in list_reported_stats(rows, role):
        upper = _MAXIMUM_AVERAGE if stat.notation == "average" else np.inf
        bounds = -np.inf if stat.is_signed else 0, 1 if stat.kind == "proportion" else upper
        rate = pl.col(f"reported_{stat.name}")
        invalid = rows.filter(rate.is_finite() & ~rate.is_between(*bounds))
        for name, value in invalid.select(pl.coalesce("name", "player_id"), rate).head(1).rows():
            raise InputError(
                f"{source}: the {stat.label} of {name!r}, {value:g}, is impossible. "
                "Correct the cell."
            )


def _fill_nulls(rows: pl.DataFrame, counts: NamedArrays, *, is_rounded: bool) -> pl.DataFrame:
    columns = []
    for name, values in counts.items():
        filled = pl.Series(values, nan_to_null=True).clip(0)
        if is_rounded or name in _INTEGER_COUNTS:
            filled = filled.round().cast(pl.Int64)
        if rows[name].has_nulls() and filled.count():
            columns.append(pl.coalesce(name, filled))
    return rows.with_columns(columns)


def _select_determined(rows: pl.DataFrame, role: str, imputation: Imputation) -> NamedArrays:
    """Return the counts of each reported rate that the row's columns together determine."""
    increments, names = imputation.increments, {"pa"}
    counts = {name: imputation.mean @ increment for name, increment in increments.items()}
    covariance = imputation.covariance.sum(axis=0)
    for stat in list_reported_stats(rows, role):
        inputs = set(list_inputs(stat.evaluate)) & increments.keys()
        if all(
            increments[name] @ covariance @ increments[name]
            <= _DETERMINED_VARIANCE * counts[name].sum()
            for name in inputs - {*OPTIONAL_COUNTS, "triples"}
        ):
            names |= inputs
    if {"doubles", "triples"} <= names:
        # Rounding keeps total bases.
        counts["doubles"] += 2 * (counts["triples"] - counts["triples"].round())
    return {name: values for name, values in counts.items() if name in names}


def _read_exposure(lines: pl.DataFrame, exposure: Formula) -> FloatArray:
    return np.asarray(exposure(Line(lambda name: read_input(lines, name))))


def _limit_games(
    games: FloatArray, name: str, rows: pl.DataFrame, lines: pl.DataFrame
) -> FloatArray:
    if name == "gs":
        return np.asarray(np.minimum(games, rows["g"].to_numpy()))
    # A pitcher's games at bat say nothing of his role, which imputed ones could overturn.
    is_unknown = ~rows["is_in_role"].to_numpy() & ("pa" in rows)
    return np.where(is_unknown, np.nan, games.clip(1, lines["g"].fill_null(1).to_numpy().max()))


def complete_rows(history: RecentHistory, role: str) -> CompletedRows:
    """Complete `history.rows`, except in the counts that `history.lines` lack too."""
    rows, lines = history.rows, history.lines
    imputation = infer_events(history, role)
    counts = {name: imputation.mean @ values for name, values in imputation.increments.items()}
    imputed = _fill_nulls(rows, counts, is_rounded=False)
    for name, exposure, prior_exposure in _RULES[role]:
        if imputed[name].has_nulls():
            past = lines[name].to_numpy().astype(float), _read_exposure(lines, exposure)
            expected = history.predict_rate(*past, prior_exposure)[0]
            expected *= _read_exposure(imputed, exposure)
            if name in ("g", "gs"):
                expected = _limit_games(expected, name, imputed, lines)
            imputed = _fill_nulls(imputed, {name: expected}, is_rounded=False)
    determined = _select_determined(rows, role, imputation)
    flags = ("is_batter", "is_in_role")
    recorded = _fill_nulls(rows, determined, is_rounded=True)
    return CompletedRows(recorded.drop(flags), imputed.drop(flags), imputation)
