"""The downloaded tables, kept in one file so that an update replaces all of them or none."""

import io
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from truetalent.output_files import expand_path, write_atomically

PLAYS, BOX_SCORES, REGISTER = "plays", "box scores", "register"
# Increase this when a table's columns or their definitions change.
_FORMAT_VERSION = 2
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Store:
    """Parquet `tables` by name, and the state of each of the servers' `files` by path.

    A table's `part` column names what its rows were parsed from, such as "plays 2026".
    """

    tables: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    files: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def get_table(self, table_name: str) -> pl.DataFrame:
        """Return the rows of all the parts of `table_name`."""
        return pl.read_parquet(self.tables[table_name]).drop("part")

    def list_seasons(self, kind: str) -> list[int]:
        """Return the stored seasons of "plays" or "box scores"."""
        states = (state for state in self.files.values() if state["kind"] == kind)
        return sorted(season for state in states for season in state["seasons"])

    def replace_parts(
        self, parts: Mapping[str, Mapping[str, pl.DataFrame]], files: Mapping[str, Any]
    ) -> Store:
        """Return the store with the tables of `parts`, and the states of `files`, replaced."""
        tables = dict(self.tables)
        for name in sorted({name for part in parts.values() for name in part}):
            frames = [
                part[name].with_columns(part=pl.lit(label))
                for label, part in parts.items()
                if name in part
            ]
            if name in tables:
                frames.append(pl.read_parquet(tables[name]).filter(~pl.col("part").is_in([*parts])))
            pl.concat(frames).sort("part", maintain_order=True).write_parquet(
                buffer := io.BytesIO()
            )
            tables[name] = buffer.getvalue()
        return Store(tables, {**self.files, **files})


def get_store_path() -> Path:
    """Return the store's path, in TRUETALENT_HOME or else the platform's data directory."""
    if not (home := os.environ.get("TRUETALENT_HOME")):
        from platformdirs import user_data_dir

        home = user_data_dir("truetalent", appauthor=False)
    return expand_path(home) / "truetalent-downloads.zip"


def read_store(path: Path) -> Store | None:
    """Return the store at `path`, or None if it is absent, corrupt or of another format version."""
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(members.pop(_MANIFEST))
        tables = {name.removesuffix(".parquet"): content for name, content in members.items()}
        return Store(tables, manifest["files"]) if manifest["version"] == _FORMAT_VERSION else None
    except OSError, BadZipFile, KeyError, ValueError, EOFError, RuntimeError:
        return None


def write_store(path: Path, store: Store) -> None:
    """Replace the file at `path` atomically."""
    from zipfile import ZipFile

    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(_MANIFEST, json.dumps({"version": _FORMAT_VERSION, "files": store.files}))
        for name, content in store.tables.items():
            archive.writestr(f"{name}.parquet", content)
    write_atomically(path, buffer.getvalue())
