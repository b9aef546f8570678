"""Playing time in the rest of a season, from its pace so far and the preseason projection."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from truetalent.arrays import FloatArray, NamedArrays, divide
from truetalent.talent.multi_season.design import Design, multiply_covariates
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameter_sets import Parameters

# The fit of benchmarks/in_season_accuracy.py writes this file.
COEFFICIENTS_PATH = Path(__file__).with_name("remaining_time.json")
# The coefficients were fitted to seasons cut between these shares.
_PROGRESS_RANGE = (0.08, 0.85)
_MAXIMUM_PACE = 2.0


@cache
def load_remainder_coefficients() -> Parameters:
    """Return the coefficients, named "<role>/<covariate>"."""
    coefficients = json.loads(COEFFICIENTS_PATH.read_text(encoding="utf-8"))
    return {name: np.array(value) for name, value in coefficients.items()}


def build_remainder_features(
    panel: Panel, design: Design, time_features: NamedArrays, preseason: FloatArray
) -> NamedArrays:
    """Return each row's covariates of its share of full time in the rest of the last season.

    `time_features` are those of next season's playing time, and `preseason` is the share that was
    projected for the row's own season.
    """
    careers, progress = design.careers, np.clip(panel.progress[-1], *_PROGRESS_RANGE)
    pace, is_absent = design.share.clip(0, _MAXIMUM_PACE), np.where(careers.is_played, 0.0, 1.0)
    is_debut = (careers.previous < 0).astype(float)
    root_pace, root_preseason = np.sqrt(pace), np.sqrt(preseason * (1 - is_debut))
    # Trials per game tell a regular who was hurt or called up late from a reserve.
    per_game = np.nan_to_num(careers.select(divide(panel.counts["trials"], panel.counts["g"])))
    typical = panel.league.average_seasons(
        divide(panel.counts["trials"], panel.counts["g"]), panel.counts["trials"]
    )[-1]
    per_game = divide(per_game, typical).clip(0, 2)
    features = {
        "intercept": np.full(len(pace), 3.0),
        "pace": pace,
        "root_pace": root_pace,
        "squared_pace": pace**2,
        "root_preseason": root_preseason,
        "preseason": root_preseason**2,
        "root_pace*root_preseason": root_pace * root_preseason,
        "absent": is_absent,
        "absent*root_preseason": is_absent * root_preseason,
        "debut": is_debut,
        "per_game": per_game,
        "per_game*root_pace": per_game * root_pace,
        "quality": time_features["quality"],
        "age": time_features["drift.age"],
        "age*root_pace": time_features["drift.age"] * root_pace,
    }
    return features | multiply_covariates({"progress": np.array(2 * progress - 1)}, features)
