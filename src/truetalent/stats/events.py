"""Season lines as counts of mutually exclusive plate-appearance events."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.inference.gradient import differentiate_named
from truetalent.roles import COUNTS, EVENT_COUNTS, EVENT_NAMES, EVENTS, OPTIONAL_COUNTS, TRIAL_COUNT
from truetalent.stats.formulas import Line
from truetalent.stats.registry import CONSTANTS, Stat

# Relative run values of a pitcher's events, rescaled to each population's earned runs.
_RUN_VALUES = {
    "out": -0.09,
    "so": -0.11,
    "bb": 0.32,
    "ibb": 0.18,
    "hbp": 0.34,
    "hit": 0.55,
    "hr": 1.4,
}


# A fifth of one of each keeps variances positive where nobody reached base, or nobody was out.
_SMOOTHED_EVENTS = ("out", "so", "bb", "single", "hit", "hr")
# Where one of these is unrecorded, its events merge into a broader one.
_DEFINING_COUNTS = ("h", "doubles", "triples", "hr", "bb", "so")


@dataclass(frozen=True)
class League:
    """What a stat depends on besides the player. The fields are part of the prior file format.

    `increments` maps each count to its increase per event, and `rates` are the pooled event rates.
    Methods take event rates or counts on the last axis; `others` adds or replaces inputs by name.
    """

    constants: Mapping[str, float]
    increments: Mapping[str, FloatArray]
    rates: FloatArray

    def collect_inputs(self, stat: Stat, rates: FloatArray, **others: Any) -> dict[str, Any]:
        """Return the stat's counts and constants, in a neutral park unless `others` has one."""
        counts = {
            name: rates @ self.increments[name] for name in self.increments.keys() & stat.inputs
        }
        unknown = dict.fromkeys(stat.inputs, np.nan)
        return {**unknown, "park_factor": 1.0, **self.constants, **counts, **others}

    def evaluate(self, stat: Stat, rates: FloatArray, **others: Any) -> FloatArray:
        """Return `stat` at `rates`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(stat.evaluate(self.collect_inputs(stat, rates, **others).__getitem__))

    def differentiate(
        self, stat: Stat, rates: FloatArray, **others: Any
    ) -> tuple[FloatArray, dict[str, FloatArray]]:
        """Return the gradient of `stat` in `rates`, and its slope in each of its `other_counts`."""
        counts = [name for name in stat.inputs if name in COUNTS[stat.role]]
        inputs = self.collect_inputs(stat, rates, **others)
        slopes = differentiate_named(stat.evaluate, inputs, counts)
        other_slopes = {name: slopes.pop(name) for name in stat.other_counts}
        terms = (slope[..., None] * self.increments[name] for name, slope in slopes.items())
        with np.errstate(invalid="ignore"):
            return sum(terms, np.zeros(rates.shape)), other_slopes

    def compute_variance(
        self,
        stat: Stat,
        rates: FloatArray,
        covariance: FloatArray,
        dispersion: FloatArray | float = 0.0,
        **others: Any,
    ) -> FloatArray:
        """Return the variance of `stat` by the delta method.

        The stat's `other_counts` are independent, with variances of `dispersion` times their means.
        """
        gradient, slopes = self.differentiate(stat, rates, **others)
        with np.errstate(invalid="ignore", over="ignore"):
            variance = np.vecdot(gradient, np.matvec(covariance, gradient))
            return np.asarray(
                variance + dispersion * sum(slopes[n] ** 2 * others[n] for n in slopes)
            )


def _fill_nan(values: FloatArray, replacement: FloatArray) -> FloatArray:
    return np.where(np.isnan(values), replacement, values)


def list_recorded_counts(lines: pl.DataFrame) -> tuple[str, ...]:
    """Return the event-defining counts that every line records."""
    return tuple(name for name in _DEFINING_COUNTS if name in lines and not lines[name].has_nulls())


def _count_by_event(
    lines: pl.DataFrame, role: str, recorded: Collection[str]
) -> dict[str, FloatArray]:
    """Return each event's counts, NaN where unknown. NumPy is 10 times faster here than Polars."""

    def get_column(name: str) -> FloatArray:
        return lines[name].to_numpy().astype(float)

    def get_count(name: str) -> FloatArray:
        return np.fmax(get_column(name), 0) * (name in (*OPTIONAL_COUNTS, *recorded))

    x = Line(cache(get_count))
    hits = np.maximum(x.h, x.hr)
    shared = {"so": x.so, "bb": x.bb - x.ibb, "ibb": x.ibb, "hbp": x.hbp, "hr": x.hr}
    if role == "pitching":
        on_base, outs = hits + x.bb + x.hbp, get_column("outs")
        estimated = _fill_nan(outs + get_column("h") + get_column("bb") + x.hbp, outs + on_base)
        faced = _fill_nan(get_column("bf"), estimated)
        return shared | {"out": faced - on_base - x.so, "hit": hits - x.hr}
    other_trials = x.bb + x.hbp + x.sf + x.sh
    at_bats = _fill_nan(get_column("ab"), get_column("pa") - other_trials)
    return shared | {
        "out": at_bats - hits - x.so,
        "single": hits - x.doubles - x.triples - x.hr,
        "double": x.doubles,
        "triple": x.triples,
        "sf": x.sf,
        "sh": x.sh,
        "other": get_column("pa") - at_bats - other_trials,
    }


def count_events(
    lines: pl.DataFrame, role: str, recorded: Collection[str] | None = None
) -> FloatArray:
    """Return event counts (lines by `EVENT_NAMES`), using the counts `recorded` in every line."""
    recorded = list_recorded_counts(lines) if recorded is None else recorded
    columns = _count_by_event(lines, role, recorded)
    return np.asarray(np.fmax(np.column_stack([columns[name] for name in EVENT_NAMES[role]]), 0))


def build_increments(role: str) -> dict[str, FloatArray]:
    """Return each count's increase per event."""
    return {
        name: np.array(
            [name in (*counts, TRIAL_COUNT[role]) for counts in EVENTS[role].values()], float
        )
        for name in sorted(EVENT_COUNTS[role])
    }


def summarize_league(lines: pl.DataFrame, role: str) -> League:
    """Return the league of one population's lines, which carry their run environment."""
    counts, increments = count_events(lines, role), build_increments(role)
    if role == "pitching":
        _calibrate_pitching(increments, counts, lines)
    constants = {name: value for name in CONSTANTS[role] if (value := lines[name][0]) is not None}
    sums = counts.sum(axis=0) + 0.2 * np.isin(EVENT_NAMES[role], _SMOOTHED_EVENTS)
    return League(constants, increments, sums / sums.sum())


def _calibrate_pitching(
    increments: dict[str, FloatArray], counts: FloatArray, lines: pl.DataFrame
) -> None:
    """Scale outs and earned runs per event so that the population's totals are reproduced."""
    has_outs = lines["outs"].is_not_null().to_numpy()
    outs_in_play, strikeouts = counts[has_outs, :2].sum(axis=0)
    if outs_in_play > 0:
        # Double plays and outs on the bases add outs; errors subtract them.
        increments["outs"][0] = max(float(lines["outs"].sum()) - strikeouts, 0) / outs_in_play
    run_values = np.array([_RUN_VALUES[name] for name in EVENT_NAMES["pitching"]])
    sums = counts[lines["er"].is_not_null().to_numpy()].sum(axis=0)
    shortfall = float(lines["er"].sum()) - sums @ run_values
    increments["er"] = run_values + shortfall / max(sums.sum(), 1.0)
