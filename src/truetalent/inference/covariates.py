"""Encoding of `prior_by` columns as a design matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import scipy

from truetalent.arrays import FloatArray
from truetalent.errors import InputError

# A NumPy array or, for many rows and groups, a SciPy CSR array.
type PriorDesign = Any

_GROUP_LIMIT, _DENSE_CELL_LIMIT = 100, 200_000


@dataclass(frozen=True)
class Covariate:
    """A column of `groups` or, if there are none, of numbers.

    Numbers are standardized, and clipped to the fitted range so that a prior never extrapolates.
    """

    column: str
    groups: tuple[str, ...] = ()
    center: float = 0.0
    scale: float = 1.0
    minimum: float = 0.0
    maximum: float = 0.0


def fit_covariates(frame: pl.DataFrame) -> tuple[Covariate, ...]:
    """Return the encoding of each column of `frame`."""
    covariates = []
    for series in frame:
        values = series.drop_nulls()
        if values.is_empty():
            raise InputError(f"The `prior_by` column {series.name!r} has no values.")
        if series.dtype.is_numeric():
            numbers = values.cast(pl.Float64).drop_nans().to_numpy()
            summary = numbers.mean(), numbers.std() or 1.0, numbers.min(), numbers.max()
            covariates.append(Covariate(series.name, (), *map(float, summary)))
            continue
        groups = values.cast(pl.String).unique().sort()
        if len(groups) > _GROUP_LIMIT:
            raise InputError(
                f"The `prior_by` column {series.name!r} has {len(groups):,} groups; the limit is "
                f"{_GROUP_LIMIT}. Choose a coarser or a numeric column."
            )
        covariates.append(Covariate(series.name, tuple(groups)))
    return tuple(covariates)


def encode_covariates(
    frame: pl.DataFrame | None, covariates: Sequence[Covariate]
) -> list[FloatArray]:
    """Return each column of `frame` as standardized numbers, or as groups counted from the last.

    A null number is the mean, and a null or unknown group is 0, which has no effect.
    """
    columns = []
    for series, covariate in zip(() if frame is None else frame, covariates, strict=False):
        if covariate.groups:
            codes = series.cast(pl.String).cast(pl.Enum(covariate.groups[::-1]), strict=False)
            encoded = codes.to_physical().cast(pl.Float64) + 1
        elif series.dtype.is_numeric():
            number = series.cast(pl.Float64).clip(covariate.minimum, covariate.maximum)
            encoded = ((number - covariate.center) / covariate.scale).fill_nan(0)
        else:
            raise InputError(f"The prior expects numbers in the column {covariate.column!r}.")
        columns.append(encoded.fill_null(0).to_numpy())
    return columns


def build_design_matrix(
    columns: Sequence[FloatArray], covariates: Sequence[Covariate]
) -> PriorDesign:
    """Return an intercept and the encoded `columns`; a single row if there are none."""
    if not columns:
        return np.ones((1, 1))
    shape = len(columns[0]), len(columns) + 1
    values, indexes, width = np.ones(shape), np.zeros(shape, dtype=np.int32), 1
    for index, (column, covariate) in enumerate(zip(columns, covariates, strict=True), 1):
        start, width = width, width + (len(covariate.groups) or 1)
        values[:, index] = column > 0 if covariate.groups else column
        indexes[:, index] = width - column.clip(1) if covariate.groups else start
    if width <= 3 * shape[1] or shape[0] * width < _DENSE_CELL_LIMIT:
        design = np.zeros((shape[0], width))
        np.put_along_axis(design, indexes, values, axis=1)
        return design
    pointers = np.arange(0, values.size + 1, shape[1], dtype=np.int32)
    return scipy.sparse.csr_array((values.ravel(), indexes.ravel(), pointers), (shape[0], width))


def _get_entries(design: PriorDesign) -> list[Any]:
    """Return a sparse design's values and column indexes, of which every row has equally many."""
    return [part.reshape(design.shape[0], -1) for part in (design.data, design.indices)]


def compute_predictor_variances(design: PriorDesign, covariance: FloatArray) -> FloatArray:
    """Return the variance of each row's product with coefficients that have `covariance`."""
    if isinstance(design, np.ndarray):
        return np.asarray(np.vecdot(design @ covariance, design))
    values, indexes = _get_entries(design)
    pairs = np.ndindex(values.shape[1], values.shape[1])
    terms = (
        covariance[indexes[:, i], indexes[:, j]] * values[:, i] * values[:, j] for i, j in pairs
    )
    return np.asarray(sum(terms))


def compute_gram_matrix(design: PriorDesign, weights: FloatArray) -> FloatArray:
    """Return the sum of the rows' outer products, times `weights`."""
    if isinstance(design, np.ndarray):
        return np.asarray(design.T * weights @ design)
    # This is several times as fast as SciPy's product of sparse matrices.
    (values, indexes), width = _get_entries(design), design.shape[1]
    gram = np.zeros(width**2)
    for i, j in np.ndindex(values.shape[1], values.shape[1]):
        cells = indexes[:, i] * width + indexes[:, j]
        gram += np.bincount(cells, weights * values[:, i] * values[:, j], width**2)
    return gram.reshape(width, width)
