"""Conversion of the `data` argument to a `Dataset`."""

import re
from collections.abc import Mapping
from pathlib import Path

from truetalent.data.dataset import Dataset
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.lahman import find_last_season, load_builtin_dataset

type Data = Sources | Dataset | None


def _match_stats_api(data: Sources) -> re.Match[str] | None:
    """Match "mlb" or "2026=mlb" as the only source, unless a file or directory has that name."""
    if isinstance(data, Mapping):
        data = [
            f"{season}={source}" if isinstance(source, str) else ""
            for season, source in data.items()
        ]
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    match = re.fullmatch("(?i)(?:([0-9]{4})=)?(mlb)", source) if isinstance(source, str) else None
    return None if match and Path(match[2]).exists() else match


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
            {season: source} mapping of them; or "mlb" or "2026=mlb", which requests a season so
            far from the MLB Stats API. Default: the built-in database.
        role: "batting" or "pitching", for a table that could be either.
        column: Headers by field, as {"ab": "AtBats"} or "ab=AtBats".
        encoding: The text encoding of the files. Default: detected.
    """
    if data is None:
        return load_builtin_dataset()
    if isinstance(data, Dataset):
        return data
    if match := _match_stats_api(data):
        from truetalent.providers.downloads.stats_api import fetch_season

        season = int(match[1]) if match[1] else None
        return fetch_season(season, find_last_season(load_builtin_dataset()))
    # The built-in data needs none of the file readers, which take time to import.
    from truetalent.providers.recognition.combination import read_dataset

    return read_dataset(data, role, column, encoding)
