"""Conversion of the `data` argument to a `Dataset`."""

from truetalent.readers.arguments import ColumnMap, Source, Sources
from truetalent.readers.lahman import load_builtin_dataset
from truetalent.schema import Dataset

__all__ = ["ColumnMap", "Data", "Source", "load_dataset"]

type Data = Sources | Dataset | None


def load_dataset(
    data: Data = None,
    *,
    role: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Dataset:
    """Read `data`, or the built-in database if it is None.

    `data` is a path, a "2024=PATH" label, a frame, or a sequence or {season: source} mapping of
    them. `column` maps fields to headers, and `role` settles a table that could be either role.
    """
    if data is None:
        return load_builtin_dataset()
    if isinstance(data, Dataset):
        return data
    # The built-in data needs none of the file readers, which take time to import.
    from truetalent.readers.recognition.combination import read_dataset

    return read_dataset(data, role, column, encoding)
