"""Bringing the store up to date with Retrosheet and the register."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import polars as pl
from filelock import FileLock, Timeout

from truetalent.errors import InputError
from truetalent.progress import track_progress
from truetalent.providers.downloads.archives import ARCHIVE_PATHS, Archive, parse_season
from truetalent.providers.downloads.http_client import NotFoundError, Response, fetch_url
from truetalent.providers.downloads.register import REGISTER_PATHS, parse_register
from truetalent.providers.downloads.store import (
    BOX_SCORES,
    PLAYS,
    REGISTER,
    Store,
    read_store,
    write_store,
)

# `ZipFile` raises RuntimeError for an encrypted member or an unknown compression method.
_PARSE_ERRORS = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError),
    pl.exceptions.PolarsError,
)


@dataclass(frozen=True)
class _File:
    """A file on a server, and the requested `seasons` in it."""

    kind: str
    path: str
    seasons: frozenset[int] = frozenset()


def _list_files(seasons: Collection[int], last_lahman_season: int) -> list[_File]:
    # Box scores continue Lahman's seasons without a gap.
    requested = {PLAYS: seasons, BOX_SCORES: range(last_lahman_season + 1, max(seasons) + 1)}
    archives = [
        _File(
            kind,
            ARCHIVE_PATHS[kind].format(decade),
            frozenset(years) & set(range(decade, decade + 10)),
        )
        for kind, years in requested.items()
        for decade in sorted({year // 10 * 10 for year in years})
    ]
    return [*archives, *(_File(REGISTER, path) for path in REGISTER_PATHS)]


def _fetch_file(file: _File, store: Store, last_lahman_season: int) -> Response | None:
    """Return the file, or None if the store is current or the decade is not yet released."""
    state = store.files.get(file.path)
    is_complete = state and file.seasons & {*state["released"]} <= {*state["seasons"]}
    conditions = state["conditions"] if state and is_complete else None
    try:
        return fetch_url(
            "REGISTER" if file.kind == REGISTER else "RETROSHEET", file.path, conditions
        )
    except NotFoundError:
        if state or not file.seasons or min(file.seasons) // 10 <= last_lahman_season // 10:
            raise
        return None


@contextmanager
def _report_parse_errors(url: str) -> Iterator[None]:
    try:
        yield
    except _PARSE_ERRORS as error:
        cause = str(error).partition("\n")[0][:100].rstrip(".")
        raise InputError(f"Cannot read {url}: {cause}. Try again later.") from error


def _parse_file(
    file: _File, response: Response, store: Store
) -> tuple[dict[str, dict[str, pl.DataFrame]], dict[str, Any]]:
    """Return the file's tables by part, and its state."""
    released, seasons = set(), set(store.files.get(file.path, {}).get("seasons", ()))
    if file.kind == REGISTER:
        parts = {file.path: {REGISTER: parse_register(response.content)}}
    else:
        archive = Archive(response.content)
        if not (released := archive.list_seasons(file.kind)):
            raise ValueError(f"it has no {file.kind}")
        # A release may revise the seasons that an earlier run stored.
        seasons |= file.seasons & released
        steps = track_progress(sorted(seasons & released), f"Parsing {file.path}", 1)
        parts = {f"{file.kind} {year}": parse_season(archive, file.kind, year) for year in steps}
    state = {"seasons": sorted(seasons), "released": sorted(released)}
    return parts, state | {"kind": file.kind, "conditions": response.conditions}


@contextmanager
def _lock_store(path: Path) -> Iterator[None]:
    lock = FileLock(path.with_suffix(".lock"), timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another download is writing to {path.parent}. Wait for it.") from error
    except OSError as error:
        raise InputError(
            f"Cannot write to {path.parent}: {error.strerror}. Set TRUETALENT_HOME to a writable "
            "directory."
        ) from error
    try:
        yield
    finally:
        lock.release()


def refresh_store(
    path: Path, seasons: Collection[int], last_lahman_season: int
) -> tuple[Store, set[str]]:
    """Add the released ones of `seasons`; return the store and the labels of the changed parts.

    The file at `path` changes only after every download has been parsed.
    """
    with _lock_store(path):
        store, states = read_store(path) or Store(), {}
        parts: dict[str, dict[str, pl.DataFrame]] = {}
        files = track_progress(_list_files(seasons, last_lahman_season), "Downloading")
        responses = {file: _fetch_file(file, store, last_lahman_season) for file in files}
        for file, response in responses.items():
            if response is not None:
                with _report_parse_errors(response.url):
                    tables, states[file.path] = _parse_file(file, response, store)
                parts |= tables
        store = store.replace_parts(parts, states)
        if not {*store.list_seasons(PLAYS), *store.list_seasons(BOX_SCORES)} & {*seasons}:
            raise InputError(
                f"Retrosheet has not released {min(seasons)}: a season arrives in December. "
                'For a season in progress, use `update="mlb"`.'
            )
        if states:
            write_store(path, store)
    return store, set(parts)


def remove_store(path: Path) -> bool:
    """Delete the store and its lock file, and return whether there was a store."""
    if not path.exists():
        return False
    with _lock_store(path):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot delete {path}: {error.strerror}.") from error
    with suppress(OSError):
        path.with_suffix(".lock").unlink()
    return True
