"""The `prior` option, and the JSON files that `save_prior` writes."""

import hashlib
import json
import math
import os
from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.covariates import Covariate
from truetalent.inference.hierarchy import Nodes
from truetalent.inference.models import MODEL_CLASSES
from truetalent.output_files import OutputPath, check_output_path, expand_path, write_atomically
from truetalent.stats.events import League
from truetalent.talent.prior import Prior

type PriorOption = str | os.PathLike[str] | Sequence[float] | Prior | None
# "fitted", "daub", parameters, or a prior that was fitted earlier.
type PriorChoice = str | tuple[float, ...] | Prior

FORMAT_VERSION = 1
_SIZE_LIMIT = 20_000_000
# The names and fields of these classes are the stored format.
_CLASSES: Mapping[str, type] = ChainMap(
    {cls.__name__: cls for cls in (Prior, League, Nodes, Covariate)}, MODEL_CLASSES
)


def _encode(value: Any) -> Any:
    if is_dataclass(value):
        encoded = {field.name: _encode(getattr(value, field.name)) for field in fields(value)}
        return {"type": type(value).__name__, **encoded}
    if isinstance(value, np.ndarray):
        return {"type": "array", "values": value.tolist()}
    if isinstance(value, Mapping):
        return {key: _encode(value[key]) for key in sorted(value)}
    if isinstance(value, tuple | list):
        return list(map(_encode, value))
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    if value.get("type") == "array":
        return np.array(value["values"], dtype=float)
    decoded = {key: _decode(item) for key, item in value.items() if key != "type"}
    if "type" in value and value["type"] not in _CLASSES:
        raise InsufficientDataError(f"The prior needs the class {value['type']}. Define it first.")
    return _CLASSES[value["type"]](**decoded) if "type" in value else decoded


def _compute_checksum(encoded: Any) -> str:
    return hashlib.sha256(json.dumps(encoded, sort_keys=True).encode()).hexdigest()


def write_prior(prior: Prior, path: OutputPath, input_paths: Collection[Path] = ()) -> None:
    """Write `prior`, a result's or a fit's, as JSON to `path`, which is none of `input_paths`."""
    if not isinstance(prior, Prior) or not is_dataclass(prior.model):
        raise InputError("Only a one-season prior, whose model is a dataclass, can be saved.")
    encoded = _encode(prior)
    document = {
        "format_version": FORMAT_VERSION,
        "sha256": _compute_checksum(encoded),
        "prior": encoded,
    }
    content = json.dumps(document, indent=1) + "\n"
    write_atomically(check_output_path(path, None, input_paths), content.encode())


def read_prior(path: OutputPath) -> Prior:
    """Read the prior file at `path`. Its checksum rejects damaged parameters."""
    problem = f"{path} is not an intact prior file. Write it again with `save_prior`."
    try:
        with expand_path(path).open("rb") as file:
            document = json.loads(file.read(_SIZE_LIMIT))
        version = document["format_version"]
        is_intact = version == FORMAT_VERSION and document["sha256"] == _compute_checksum(
            document["prior"]
        )
        prior = _decode(document["prior"]) if is_intact else None
    except OSError as error:
        raise InputError(
            f"Cannot read the prior {path}: {error.strerror}. `prior` takes fitted, daub, a file "
            "from `save_prior`, or numbers such as 80,220."
        ) from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(problem) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has the format version {version!r}; this release reads {FORMAT_VERSION}. "
            "Upgrade truetalent, or write the file again with `save_prior`."
        )
    if not isinstance(prior, Prior):
        raise InputError(problem)
    return prior


def resolve_prior(
    prior: PriorOption, default: str = "fitted"
) -> tuple[PriorChoice, tuple[Path, ...]]:
    """Return what the option names, and the file that it read, if any."""
    if prior is None or isinstance(prior, Prior):
        return prior or default, ()
    if isinstance(prior, str) and prior.lower() in ("fitted", "daub"):
        return prior.lower(), ()
    if not isinstance(prior, os.PathLike):
        try:
            numbers = tuple(map(float, prior.split(",") if isinstance(prior, str) else prior))
        except ValueError:
            pass
        else:
            if not all(map(math.isfinite, numbers)):
                raise InputError(f"The prior's parameters must be finite; got {prior}.")
            return numbers, ()
    path = Path(prior if isinstance(prior, os.PathLike) else str(prior))
    return read_prior(path), (expand_path(path),)


def save_fitted_prior(
    prior: Prior | None, path: OutputPath | None, input_paths: Collection[Path]
) -> None:
    """Apply the `save_prior` option, whose value is `path`."""
    if path is not None and prior is None:
        raise InputError("`save_prior` needs one season, one league group and one `stat`.")
    if path is not None and prior is not None:
        write_prior(prior, path, input_paths)
