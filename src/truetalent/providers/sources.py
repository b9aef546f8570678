"""Conversion of the `data` argument to a `Dataset`."""

from truetalent.data.dataset import Dataset
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.lahman import load_builtin_dataset

type Data = Sources | Dataset | None


def load_dataset(
    data: Data = None,
    *,
    role: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Dataset:
    """Read `data` once, so that several calls can share it.

    Parameters:
        data: A path, a "2024=PATH" label, a pandas or Polars frame, a result, or a list or
            {season: source} mapping of them. Default: the built-in database.
        role: "batting" or "pitching", for a table that could be either.
        column: Headers by field, as {"ab": "AtBats"} or "ab=AtBats".
        encoding: The text encoding of the files. Default: detected.
    """
    if data is None:
        return load_builtin_dataset()
    if isinstance(data, Dataset):
        return data
    # The built-in data needs none of the file readers, which take time to import.
    from truetalent.providers.recognition.combination import read_dataset

    return read_dataset(data, role, column, encoding)
