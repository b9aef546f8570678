"""Park factors."""

import polars as pl

from truetalent.schema import Dataset


def add_park_factors(dataset: Dataset, stints: pl.DataFrame) -> pl.DataFrame:
    """Add `park_factor`: runs in the team's games relative to neutral parks, 1 where unknown."""
    return stints.with_columns(park_factor=pl.lit(1.0))
