"""The vocabulary of column names, from `aliases.toml`."""

import re
import tomllib
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from truetalent.providers.recognition.labels import strip_accents

# Table name -> its scopes in aliases.toml. A later scope takes precedence.
SCOPES = {
    "batting": ("identity", "line", "batting"),
    "pitching": ("identity", "line", "pitching"),
    "teams": ("identity", "teams"),
    "people": ("identity", "people"),
}
_ROLE_AFFIXES = {"batting": "b|bat|batting|hitting", "pitching": "p|pit|pitch|pitching"}


@cache
def _load_languages() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("aliases.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def normalize_header(header: str) -> str:
    """Return the key under which aliases.toml lists `header`."""
    # pandas and Polars number repeated headers; MLB.com's carry their sort arrows.
    text = re.sub(
        r"(\.[0-9]|_duplicated_[0-9]+)$|caret-(up|down)", "", strip_accents(header).lower()
    )
    text = re.sub(r"(?<=\w)-$", "minus", re.sub("%|percent(age)?", "pct", text.strip()))
    key = re.sub(r"[^\w/+]|_", "", text)
    # Text copied from MLB.com has each header twice.
    half = key[: len(key) // 2]
    return half if key == 2 * half and half.isascii() and len(half) > 1 and key != "9999" else key


def split_role_affix(header: str) -> tuple[str | None, str]:
    """Split "pit_bb" or "BB (pitching)" into the role and the key of the rest."""
    for role, affixes in _ROLE_AFFIXES.items():
        pattern = rf"(?i)(?:{affixes})[_ .-](.+)|(.+)[_ .]\(?(?:{affixes})\)?"
        if match := re.fullmatch(pattern, header):
            return role, normalize_header(match[1] or match[2])
    return None, normalize_header(header)


def get_aliases(table_name: str, keys: Collection[str] | None = None) -> dict[str, str]:
    """Return alias -> field, best first, in the languages that the header `keys` allow."""
    aliases: dict[str, str] = {}
    for language in _load_languages().values():
        required = language.get("requires", "").split()
        if keys is not None and required and not any(key in keys for key in required):
            continue
        for scope in reversed(SCOPES[table_name]):
            for field, names in language.get(scope, {}).items():
                for alias in (*names.split(), normalize_header(field)):
                    if required:
                        aliases[alias] = field
                    aliases.setdefault(alias, field)
    return aliases


@cache
def _get_known_keys() -> frozenset[str]:
    return frozenset(alias for table_name in SCOPES for alias in get_aliases(table_name))


def count_known_headers(row: Sequence[str], mapped: Collection[str] = ()) -> int:
    """Return how many different cells of `row` are aliases or among the `mapped` keys."""
    keys = {
        key
        for cell in row
        if 0 < len(cell) < 80
        for key in (normalize_header(cell), split_role_affix(cell)[1])
    }
    return sum(key in _get_known_keys() or key in mapped for key in keys)
