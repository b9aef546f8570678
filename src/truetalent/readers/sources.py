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
    if data is None:
        return load_builtin_dataset()
    if isinstance(data, Dataset):
        return data
    # The built-in data needs none of the file readers, which take time to import.
    from truetalent.readers.recognition.combination import read_dataset

    return read_dataset(data, role, column, encoding)
