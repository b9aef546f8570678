"""The shipped parameter sets, each named for the last season that it saw.

A set maps names to arrays. "drift/age" is the effect of the covariate `age` in the block `drift`,
so no parameter depends on the order of the covariates or of the stats.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from truetalent.arrays import FloatArray, NamedArrays

type Parameters = Mapping[str, FloatArray]

_DIRECTORY = Path(__file__).parent / "fitted"


@cache
def _load_records(role: str) -> NDArray[np.void]:
    return np.asarray(np.load(_DIRECTORY / f"{role}.npy", max_header_size=1_000_000))


def list_parameter_seasons(role: str) -> list[int]:
    """Return the last season that each set saw, in ascending order."""
    return [int(season) for season in _load_records(role)["last_season"]]


def find_parameter_season(role: str, season: int) -> int | None:
    """Return the last season of the latest set that saw nothing after `season`."""
    return max((s for s in list_parameter_seasons(role) if s <= season), default=None)


def load_parameters(role: str, last_season: int) -> Parameters:
    """Return the set that was fitted through `last_season`."""
    record = _load_records(role)[list_parameter_seasons(role).index(last_season)]
    return {name: np.asarray(record[name], float) for name in record.dtype.names}


def save_parameters(role: str, sets: Mapping[int, Parameters]) -> None:
    """Replace the role's shipped sets with `sets`, keyed by the last season that each saw."""
    rows = [{**sets[season], "last_season": np.array(season)} for season in sorted(sets)]
    fields = [(name, np.float32, values.shape) for name, values in rows[0].items()]
    records = np.array([tuple(row[name] for name in rows[0]) for row in rows], fields)
    np.save(_DIRECTORY / f"{role}.npy", records)
    _load_records.cache_clear()


def name_coefficients(block: str, names: Iterable[str], matrix: FloatArray) -> NamedArrays:
    """Return the last axis of `matrix` as one parameter per covariate."""
    return {f"{block}/{name}": values for name, values in zip(names, matrix.T, strict=True)}


def stack_coefficients(parameters: Parameters, block: str, names: Iterable[str]) -> FloatArray:
    """Invert `name_coefficients`. A covariate that the set does not know has no effect."""
    known = (values for name, values in parameters.items() if name.startswith(f"{block}/"))
    zeros = 0 * next(known, np.zeros(()))
    return np.array([parameters.get(f"{block}/{name}", zeros) for name in names]).T


def apply_coefficients(parameters: Parameters, block: str, covariates: NamedArrays) -> FloatArray:
    """Return the block's linear predictor, with rows on the last axis."""
    return np.asarray(stack_coefficients(parameters, block, covariates) @ [*covariates.values()])
