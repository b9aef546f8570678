"""How much an update's columns reveal of its events."""

from dataclasses import dataclass

import polars as pl

from truetalent.arrays import FloatArray, NamedArrays


@dataclass(frozen=True)
class Imputation:
    """Each row's event counts before (`prior_*`) and after conditioning on its recorded columns.

    `increments` maps a count to its increase per event. Arrays have one leading entry per row.
    """

    player_ids: pl.Series
    increments: NamedArrays
    prior_mean: FloatArray
    prior_variance: FloatArray
    mean: FloatArray
    covariance: FloatArray
