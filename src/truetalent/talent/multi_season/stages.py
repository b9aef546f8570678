"""A plate appearance as a sequence of binomial stages, and the map back to event rates."""

from typing import Any

import numpy as np

from truetalent.arrays import FloatArray, NamedArrays
from truetalent.inference.gradient import differentiate
from truetalent.roles import EVENT_NAMES

# Each of these is a share of the trials that no earlier one took. "hit" is a hit in play.
SEQUENTIAL_STAGES = ("ibb", "so", "bb", "hbp", "hr", "hit")
# A pitcher's double plays are no event of their own: they measure ground balls.
STAGES = {
    "batting": (*SEQUENTIAL_STAGES, "extra_base", "triple"),
    "pitching": (*SEQUENTIAL_STAGES, "gidp"),
}
# Batting events too rare to filter. Each takes a share of plate appearances.
MINOR_EVENTS = ("sf", "sh", "other")
# Approximate worth above an out in play: wOBA's weights, and FIP's with the sign reversed.
_EVENT_VALUES = {
    "batting": {
        "bb": 0.7, "ibb": 0.7, "hbp": 0.7, "single": 0.9, "double": 1.25, "triple": 1.6, "hr": 2.0,
    },
    "pitching": {"so": 2.0, "bb": -3.3, "ibb": -3.3, "hbp": -0.3, "hit": -0.3, "hr": -13.3},
}  # fmt: skip


def count_successes(counts: NamedArrays, role: str) -> FloatArray:
    """Return each stage's successes (stages by lines), NaN where unrecorded."""
    hits = counts["h"] - np.nan_to_num(counts["hr"])
    successes = {**counts, "bb": counts["bb"] - np.nan_to_num(counts["ibb"]), "hit": hits}
    if role == "batting":
        successes["extra_base"] = counts["doubles"] + np.nan_to_num(counts["triples"])
        successes["triple"] = counts["triples"]
    return np.maximum([successes[stage] for stage in STAGES[role]], 0)


def get_next_trials(stage: str, trials: FloatArray, successes: FloatArray, role: str) -> FloatArray:
    """Return the trials of the stage after `stage`."""
    is_subdivided = role == "batting" and stage in ("hit", "extra_base")
    return successes if is_subdivided else trials - successes


def compose_events(stage_rates: Any, minor_rates: FloatArray, role: str) -> Any:
    """Return event rates from stage rates and `MINOR_EVENTS` rates, all on the first axis."""
    remaining = 1 - minor_rates[1] if role == "batting" else 1.0
    events = {}
    for stage, rate in zip(SEQUENTIAL_STAGES, stage_rates, strict=False):
        events[stage] = remaining * rate
        remaining = remaining - events[stage]
    events["out"] = remaining
    if role == "batting":
        extra_base = events["hit"] * stage_rates[-2]
        events["single"] = events["hit"] - extra_base
        events["triple"] = extra_base * stage_rates[-1]
        events["double"] = extra_base - events["triple"]
        events["sh"] = minor_rates[1]
        events["sf"], events["other"] = (
            np.minimum(rate, remaining.real / 3) for rate in minor_rates[::2]
        )
        events["out"] = remaining - events["sf"] - events["other"]
    return np.stack(np.broadcast_arrays(*(events[name] for name in EVENT_NAMES[role])))


def differentiate_events(stage_rates: FloatArray, minor_rates: FloatArray, role: str) -> FloatArray:
    """Return the Jacobian of `compose_events` (events by stages by lines)."""
    return differentiate(lambda rates: compose_events(rates, minor_rates, role), stage_rates)


def compute_stage_values(stage_rates: FloatArray, role: str) -> FloatArray:
    """Return the slope of wOBA, or of negative FIP, in each of `stage_rates`."""
    values = np.array([_EVENT_VALUES[role].get(name, 0) for name in EVENT_NAMES[role]])
    minor_rates = np.zeros((len(MINOR_EVENTS), stage_rates.shape[1]))
    return np.tensordot(values, differentiate_events(stage_rates, minor_rates, role), 1)
