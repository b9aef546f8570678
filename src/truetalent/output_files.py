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


def check_output_path(
    path: OutputPath, extensions: Collection[str] | None, input_paths: Collection[Path] = ()
) -> Path:
    """Return `path` if it can be written and has one of `extensions` (any, if None)."""
    output_path = Path(path).expanduser()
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
