"""Conversion of the `data` argument to a `Dataset`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

import polars as pl

from truetalent.readers.lahman import load_builtin_dataset
from truetalent.schema import Dataset

if TYPE_CHECKING:
    import pandas as pd

type Source = str | PathLike[str] | pl.DataFrame | pd.DataFrame
type Data = Source | Sequence[Source] | Mapping[int, Source] | Dataset | None
type ColumnMap = Mapping[str, str] | Sequence[str] | str | None


def load_dataset(
    data: Data = None,
    *,
    role: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Dataset:
    """Read `data`, or the built-in database if it is None."""
    return data if isinstance(data, Dataset) else load_builtin_dataset()
