"""David Smyth's Base Runs, and the linear weights that are its partial derivatives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.inference.gradient import differentiate
from truetalent.stats.formulas import Line

# Event -> (baserunners, advancement, outs, automatic runs).
_COMPONENTS = {
    "bb": (1, 0.11, 0, 0),
    "hbp": (1, 0.22, 0, 0),
    "1b": (1, 0.88, 0, 0),
    "2b": (1, 2.42, 0, 0),
    "3b": (1, 3.96, 0, 0),
    "hr": (0, 2.2, 0, 1),
    "out": (0, 0.0, 1, 0),
}
_STEAL_COMPONENTS = {"sb": (0, 0.99, 0, 0), "cs": (0, -0.99, 1, 0)}
# A runner on third base is stranded at least this often, relative to the average runner.
_THIRD_BASE_STRAND_RATIO = 0.5
# Limits on the advancement multiplier; a roster's own runs scored are a noisy target.
_MULTIPLIER_RANGE = (0.6, 4.0)


def _sum_components(line: Line) -> list[Any]:
    counts = {
        "bb": line.bb,
        "hbp": line.hbp,
        "1b": line.singles,
        "2b": line.doubles,
        "3b": line.triples,
        "hr": line.hr,
        "out": line.ab - line.h + line.sf,
    }
    return [
        sum(counts[event] * values[index] for event, values in _COMPONENTS.items())
        for index in range(4)
    ]


def _combine_components(components: Sequence[Any], multiplier: Any) -> Any:
    runners, advancement, outs, home_runs = components
    return runners * advancement * multiplier / (advancement * multiplier + outs) + home_runs


def compute_base_runs(line: Line) -> Any:
    """Return the runs expected from a team's batting line, given its league's `advancement`."""
    return _combine_components(_sum_components(line), line.advancement)


def solve_advancement(line: Line) -> pl.Expr:
    """Return the multiplier at which Base Runs equals the runs scored, or 1 without them."""
    runners, advancement, outs, home_runs = _sum_components(line)
    score_rate: pl.Expr = ((line.r - home_runs) / runners).clip(0.01, 0.99)
    multiplier: pl.Expr = score_rate / (1 - score_rate) * outs / advancement
    return multiplier.fill_nan(1).fill_null(1).clip(*_MULTIPLIER_RANGE)


def derive_linear_weights(line: Line) -> dict[str, FloatArray]:
    """Return each event's runs above average, keyed `runs_<event>`, from a line of arrays."""
    _, advancement, outs, _ = components = np.array(_sum_components(line), dtype=float)
    slopes = differentiate(lambda point: _combine_components(point, line.advancement), components)
    # An out also costs the runs that it would have been worth.
    slopes[2] -= compute_base_runs(line) / outs
    weights = {event: np.dot(x, slopes) for event, x in (_COMPONENTS | _STEAL_COMPONENTS).items()}
    total = advancement * line.advancement + outs
    # Where most runners score, Base Runs values a triple above a home run.
    triple_limit = weights["hr"] - _THIRD_BASE_STRAND_RATIO * outs / total
    excess = (weights["3b"] - triple_limit).clip(0)
    weights["3b"] -= excess
    weights["2b"] -= excess / 2
    weights["out"] += excess * (line.triples + line.doubles / 2) / outs
    return {f"runs_{event}": weight for event, weight in weights.items()}
