"""Season lines as counts of mutually exclusive plate-appearance events."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray
from truetalent.lines import OPTIONAL_COUNTS
from truetalent.stats.registry import Formula, Line

# Event -> the counts that it increments, besides `pa` or `bf`. "bb" excludes intentional walks,
# "out" is an out in play, "hit" is a hit in play and "other" is catcher's interference.
_INCREMENTS: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "batting": {
        "out": ("ab",),
        "so": ("ab", "so"),
        "bb": ("bb",),
        "ibb": ("bb", "ibb"),
        "hbp": ("hbp",),
        "single": ("ab", "h"),
        "double": ("ab", "h", "doubles"),
        "triple": ("ab", "h", "triples"),
        "hr": ("ab", "h", "hr"),
        "sf": ("sf",),
        "sh": ("sh",),
        "other": (),
    },
    "pitching": {
        "out": ("outs",),
        "so": ("outs", "so"),
        "bb": ("bb",),
        "ibb": ("bb", "ibb"),
        "hbp": ("hbp",),
        "hit": ("h",),
        "hr": ("h", "hr"),
    },
}
EVENT_NAMES = {role: tuple(increments) for role, increments in _INCREMENTS.items()}
TRIAL_COUNT = {"batting": "pa", "pitching": "bf"}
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
_COMPLEX_STEP = 1e-20


@dataclass(frozen=True)
class Events:
    """Event counts (players by `EVENT_NAMES[role]`) and the map from events back to stats."""

    role: str
    counts: FloatArray
    # Count name -> its increment per event.
    increments: Mapping[str, FloatArray]
    constants: Mapping[str, float]

    @property
    def totals(self) -> FloatArray:
        """Each player's plate appearances or batters faced."""
        return self.counts.sum(axis=1)

    @property
    def pooled_rates(self) -> FloatArray:
        """Event rates of all players combined."""
        sums = self.counts.sum(axis=0)
        return sums / max(float(sums.sum()), 1.0)

    def select_players(self, mask: BoolArray) -> Self:
        """Return the events of the players in `mask`."""
        return replace(self, counts=self.counts[mask])

    def evaluate(self, formula: Formula, values: Any) -> FloatArray:
        """Evaluate `formula` on event rates or counts, which are the last axis of `values`."""

        def get_value(name: str) -> Any:
            if name in self.increments:
                return values @ self.increments[name]
            return self.constants[name]

        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(formula(Line(get_value)))

    def differentiate(self, formula: Formula, rates: FloatArray) -> FloatArray:
        """Return the gradient of `formula` at `rates`, exact by the complex-step method."""
        steps = 1j * _COMPLEX_STEP * np.eye(rates.shape[-1])
        return self.evaluate(formula, rates[..., None, :] + steps).imag / _COMPLEX_STEP


def _fill_nan(values: FloatArray, replacement: FloatArray) -> FloatArray:
    return np.where(np.isnan(values), replacement, values)


def _count_by_event(lines: pl.DataFrame, role: str) -> dict[str, FloatArray]:
    """Return each event's counts, NaN where unknown. NumPy is 10 times faster here than Polars."""

    def get_column(name: str) -> FloatArray:
        return lines[name].to_numpy().astype(float)

    def get_count(name: str) -> FloatArray:
        # A count that some lines lack merges into the broader event for all lines.
        is_recorded = name in OPTIONAL_COUNTS or not lines[name].has_nulls()
        return np.fmax(get_column(name), 0) * is_recorded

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


def count_events(lines: pl.DataFrame, role: str, constants: Mapping[str, float]) -> Events:
    """Return the events of one population's lines, with its run environment's `constants`."""
    columns, names = _count_by_event(lines, role), EVENT_NAMES[role]
    counts = np.fmax(np.column_stack([columns[name] for name in names]), 0)
    incremented = _INCREMENTS[role].values()
    increments = {
        count: np.array([float(count in event_counts) for event_counts in incremented])
        for count in {count for event_counts in incremented for count in event_counts}
    }
    increments[TRIAL_COUNT[role]] = np.ones(len(names))
    if role == "pitching":
        _calibrate_pitching(increments, counts, lines)
    return Events(role, counts, increments, constants)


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
