"""A hypothetical season line, typed as "ab=90,h=30,hr=4,bb=10"."""

import re
from collections import Counter
from collections.abc import Mapping

from truetalent.errors import InputError
from truetalent.roles import COUNTS

_ALIASES = {"2b": "doubles", "3b": "triples", "k": "so"}
_EXAMPLES = {
    "batting": "ab=90,h=30,doubles=5,hr=4,bb=10,so=20",
    "pitching": "outs=90,h=25,er=12,hr=3,bb=9,so=35",
}


def _parse_entries(line: str | Mapping[str, int], role: str) -> Counter[str]:
    entries = (
        line.split(",")
        if isinstance(line, str)
        else [f"{key}={value}" for key, value in line.items()]
    )
    counts: Counter[str] = Counter()
    for entry in entries:
        match = re.fullmatch(r"\s*(\w+)\s*=\s*([0-9]{1,6})\s*", entry.lower())
        name = _ALIASES.get(match[1], match[1]) if match else ""
        if match is None or name not in COUNTS[role] or name in counts:
            raise InputError(
                f"Invalid or repeated entry {entry!r} in `line`. Write a {role} line as "
                f"{_EXAMPLES[role]}, with counts from: {', '.join(COUNTS[role])}."
            )
        counts[name] = int(match[2])
    return counts


def parse_line(line: str | Mapping[str, int] | None, role: str) -> dict[str, int]:
    """Return every count of the role, 0 where `line` omits it. None is an empty line."""
    counts = Counter[str]() if line is None else _parse_entries(line, role)
    others = counts["bb"] + counts["hbp"] + counts["sf"] + counts["sh"]
    limits = {"ibb": "bb", "doubles+triples+hr": "h"}
    if role == "batting":
        counts.setdefault("ab", max(counts["pa"] - others, 0))
        counts.setdefault("pa", counts["ab"] + others)
        limits |= {"h+so": "ab", "ab+bb+hbp+sf+sh": "pa"}
    else:
        counts.setdefault("bf", counts["outs"] + counts["h"] + counts["bb"] + counts["hbp"])
        counts.setdefault("outs", max(counts["bf"] - counts["h"] - counts["bb"] - counts["hbp"], 0))
        limits |= {"h+so+bb+hbp": "bf"}
    for parts, whole in limits.items():
        if (total := sum(counts[name] for name in parts.split("+"))) > counts[whole]:
            raise InputError(
                f"In `line`, {parts} is {total}, above {whole}, which is {counts[whole]}."
            )
    return {name: counts[name] for name in COUNTS[role]}
