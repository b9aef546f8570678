"""The forms that the `data` and `column` arguments take."""

import re
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import polars as pl

from truetalent.errors import InputError
from truetalent.output_files import expand_path

if TYPE_CHECKING:
    import pandas as pd


@runtime_checkable
class HasRows(Protocol):
    """A result, whose rows can be read as data."""

    def to_polars(self) -> pl.DataFrame:
        """Return the rows."""


type Source = str | PathLike[str] | pl.DataFrame | pd.DataFrame | HasRows
type Sources = Source | Sequence[Source] | Mapping[int, Source]
type ColumnMap = Mapping[str, str] | Sequence[str] | str | None

STANDARD_INPUT = Path("-")


def locate_source(path: str | PathLike[str]) -> Path:
    """Return the absolute path of an input, or `STANDARD_INPUT` for "-"."""
    return STANDARD_INPUT if str(path) == "-" else expand_path(path)


def label_sources(data: Sources) -> Iterator[tuple[int | None, Source]]:
    """Yield each source with the season of its "2024=PATH" label or mapping key."""
    if isinstance(data, Mapping):
        for season, value in data.items():
            if not re.fullmatch("[0-9]{4}", str(season)):
                raise InputError(
                    f"The keys of `data` must be seasons such as 2024; got {season!r}."
                )
            yield from ((int(season), source) for _, source in label_sources(value))
    elif isinstance(data, str | PathLike):
        label = re.fullmatch("([0-9]{4})=(.+)", str(data))
        if label and not Path(data).exists():
            yield int(label[1]), locate_source(label[2])
        else:
            yield None, locate_source(data)
    elif isinstance(data, Sequence) and not isinstance(data, bytes):
        for item in data:
            yield from label_sources(item)
    else:
        yield None, data


def list_paths(data: Sources | None) -> list[Path]:
    """Return the files among `data`."""
    sources = () if data is None else label_sources(data)
    return [source for _, source in sources if isinstance(source, Path) and source.is_absolute()]
