"""The shipped parameter sets, each labelled with the last season that it saw."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from truetalent.arrays import FloatArray

type Parameters = Mapping[str, FloatArray]

_DIRECTORY = Path(__file__).parent / "fitted"


@cache
def _load_arrays(role: str) -> dict[str, FloatArray]:
    with np.load(_DIRECTORY / f"{role}.npz") as archive:
        return {name: archive[name].astype(float) for name in archive.files}


def list_parameter_seasons(role: str) -> list[int]:
    """Return the last season that each set saw, in ascending order."""
    return [int(season) for season in _load_arrays(role)["last_season"]]


def find_parameter_season(role: str, season: int) -> int | None:
    """Return the label of the latest set that saw nothing after `season`."""
    return max((s for s in list_parameter_seasons(role) if s <= season), default=None)


def load_parameters(role: str, last_season: int) -> Parameters:
    """Return the set labelled `last_season`."""
    index = list_parameter_seasons(role).index(last_season)
    return {name: values[index] for name, values in _load_arrays(role).items()}


def save_parameters(role: str, sets: Mapping[int, Parameters]) -> None:
    """Replace the role's shipped sets with `sets`, keyed by the last season that each saw."""
    seasons = sorted(sets)
    arrays = {
        name: np.array([sets[season][name] for season in seasons], dtype=np.float32)
        for name in sets[seasons[0]]
    }
    np.savez_compressed(
        _DIRECTORY / f"{role}.npz", allow_pickle=False, last_season=seasons, **arrays
    )
    _load_arrays.cache_clear()
