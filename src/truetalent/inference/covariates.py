"""Encoding of `prior_by` columns as a design matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.errors import InputError

_GROUP_LIMIT = 100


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


def build_design_matrix(frame: pl.DataFrame | None, covariates: Sequence[Covariate]) -> FloatArray:
    """Return an intercept and the encoded columns; a single row if there are no covariates.

    `frame` has one column per covariate. A null number is the mean,
    and a null or unknown group has no group effect.
    """
    if frame is None or not covariates:
        return np.ones((1, 1))
    columns = [pl.repeat(1.0, frame.height)]
    for index, covariate in enumerate(covariates):
        column = pl.nth(index)
        if covariate.groups:
            columns += [column.cast(pl.String) == group for group in covariate.groups]
        elif frame.dtypes[index].is_numeric():
            number = column.cast(pl.Float64).clip(covariate.minimum, covariate.maximum)
            columns.append(((number - covariate.center) / covariate.scale).fill_nan(0))
        else:
            raise InputError(f"The prior expects numbers in the column {covariate.column!r}.")
    encoded = (c.cast(pl.Float64).fill_null(0).alias(str(i)) for i, c in enumerate(columns))
    return frame.select(encoded).to_numpy(order="c")
