"""Atomic file output that never replaces an input."""

import os
import secrets
import shutil
from collections.abc import Collection
from pathlib import Path

from truetalent.errors import InputError

type OutputPath = str | os.PathLike[str]

TABLE_EXTENSIONS = (".csv", ".json", ".xlsx", ".parquet")
CHART_EXTENSIONS = (".png", ".svg", ".pdf")


def expand_path(path: OutputPath) -> Path:
    """Return `path` with `~` expanded, and absolute, so that `os.chdir` cannot change it."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Expected a path; got {path!r}.")
    try:
        # `Path.expanduser` raises for "~name" where no such user exists.
        return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
    except OSError as error:
        raise InputError(f"Cannot locate {path}: the working directory was removed.") from error


def check_distinct_outputs(**paths: OutputPath | None) -> None:
    """Raise if two parameters name one file."""
    parameters: dict[Path, str] = {}
    for name, path in paths.items():
        other = name if path is None else parameters.setdefault(expand_path(path).resolve(), name)
        if other != name:
            raise InputError(f"`{other}` and `{name}` both name {path}. Give each its own file.")


def check_output_path(
    path: OutputPath, extensions: Collection[str] | None, input_paths: Collection[Path] = ()
) -> Path:
    """Return `path` if it can be written and has one of `extensions` (any, if None)."""
    output_path = expand_path(path)
    if extensions is not None and output_path.suffix.lower() not in extensions:
        raise InputError(f"Cannot write {path}: the extension must be {', '.join(extensions)}.")
    if not output_path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the directory {output_path.parent} does not exist.")
    if output_path.exists():
        if any(source.exists() and output_path.samefile(source) for source in input_paths):
            raise InputError(f"Cannot write {path}: it is an input. Choose another output path.")
        if not output_path.is_file() or not os.access(output_path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is not a writable regular file.")
    return output_path


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to a temporary file and rename it, so that `path` is never partial."""
    target = path.resolve()
    temporary = target.with_name(f".truetalent-{secrets.token_hex(6)}.tmp")
    try:
        try:
            temporary.write_bytes(content)
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
