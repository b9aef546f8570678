"""A fantasy league's roster, budget and scoring."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from truetalent.data.schema import FIELD_POSITIONS
from truetalent.errors import InputError
from truetalent.options import Names, check_integer, refuse_options, split_names
from truetalent.roles import COUNTS, ROLES, get_count_label
from truetalent.stats.formulas import Line
from truetalent.stats.registry import STATS, Stat, get_stat

type NamedNumbers = Mapping[str, float] | Names

DEFAULT_TEAMS, DEFAULT_BUDGET, _DEFAULT_HITTER_SHARE = 12, 260, 0.68
_DEFAULT_ROSTER = "C=2,1B=1,2B=1,3B=1,SS=1,MI=1,CI=1,OF=5,UTIL=1,P=9"
_DEFAULT_CATEGORIES = "hr,r,rbi,sb,avg,w,sv,so,era,whip"
PITCHER_SLOTS = ("SP", "RP", "P")
# Slot -> the positions that may fill it.
SLOTS: Mapping[str, tuple[str, ...]] = {
    **{name: (name,) for name in "C 1B 2B 3B SS LF CF RF".split()},
    "OF": ("OF", "LF", "CF", "RF"),
    "MI": ("2B", "SS"),
    "CI": ("1B", "3B"),
    "IF": ("IF", "1B", "2B", "3B", "SS"),
    **dict.fromkeys(("DH", "UTIL"), (*FIELD_POSITIONS, "OF", "IF")),
    "SP": ("SP",),
    "RP": ("RP",),
    "P": PITCHER_SLOTS,
}
_SLOT_ALIASES = {"U": "UTIL", "UT": "UTIL", "INF": "IF"}
_SUMS = {"batting": {"singles": "1B", "total_bases": "TB"}, "pitching": {"innings": "IP"}}
_COUNT_ALIASES = {"k": "so", "1b": "singles", "2b": "doubles", "3b": "triples", "gdp": "gidp"}
_COUNT_ALIASES |= {"tb": "total_bases", "ip": "innings"}
UNFAVOURABLE_COUNTS = {
    "batting": ("so", "cs", "gidp"),
    "pitching": ("l", "h", "r", "er", "hr", "bb", "ibb", "hbp", "sh", "sf"),
}


class Category(NamedTuple):
    """A count, or the rate `stat`. `weight` is its points, or 1 or -1 in a rotisserie league."""

    role: str
    name: str
    weight: float
    stat: Stat | None = None

    @property
    def label(self) -> str:
        """The usual header."""
        if self.stat is not None:
            return self.stat.label
        return _SUMS[self.role].get(self.name) or get_count_label(self.name.replace("outs", "out"))

    def read_count(self, line: Line) -> Any:
        """Return the count of `line`."""
        return getattr(line, self.name)

    def evaluate(self, get_value: Callable[[str], Any]) -> Any:
        """Return the count or rate of the line that `get_value` reads."""
        return self.stat.evaluate(get_value) if self.stat else self.read_count(Line(get_value))


@dataclass(frozen=True)
class FantasyLeague:
    """`slots` are each role's slots in the whole league, and `dollars` the money spent on them."""

    team_count: int
    budget: float
    slots: Mapping[str, Mapping[str, int]]
    dollars: Mapping[str, float]
    categories: tuple[Category, ...]
    is_points: bool

    def list_categories(self, role: str) -> list[Category]:
        """Return the categories of `role`."""
        return [category for category in self.categories if category.role == role]

    def get_column_name(self, category: Category) -> str:
        """Return the category's name, after its role where both roles score it."""
        is_shared = sum(other.name == category.name for other in self.categories) > 1
        return f"{category.role}_{category.name}" if is_shared else category.name


def _parse_numbers(parameter: str, values: NamedNumbers, example: str) -> list[tuple[str, float]]:
    entries = [f"{k}={v}" for k, v in values.items()] if isinstance(values, Mapping) else values
    pairs = []
    for entry in split_names(entries) or [""]:
        name, _, text = entry.partition("=")
        number = math.nan
        with suppress(ValueError):
            number = float(text)
        if not abs(number) <= 10**6:
            raise InputError(f"`{parameter}` has {entry!r}. Write NAME=NUMBER, as in {example}.")
        pairs.append((name.strip(), number))
    return pairs


def _parse_roster(roster: NamedNumbers, team_count: int) -> dict[str, dict[str, int]]:
    roles = {slot: "pitching" if slot in PITCHER_SLOTS else "batting" for slot in SLOTS}
    slots: dict[str, dict[str, int]] = {}
    for name, count in _parse_numbers("roster", roster, "C=2,OF=5,P=9"):
        slot = _SLOT_ALIASES.get(name.upper(), name.upper())
        if slot not in roles:
            raise InputError(
                f"`roster` has the unknown slot {name!r}. Choose from: {', '.join(roles)}. "
                "Count a bench as UTIL and P."
            )
        if count < 0 or count % 1:
            raise InputError(f"`roster` has {name}={count:g}. Give a whole number, 0 or more.")
        if slot in slots.get(roles[slot], ()):
            raise InputError(f"`roster` has {slot} twice. Give each slot once.")
        if count:
            slots.setdefault(roles[slot], {})[slot] = team_count * int(count)
    if not slots:
        raise InputError("`roster` has no slots. Give at least one, as in UTIL=1.")
    return {role: slots[role] for role in ROLES if role in slots}


def _list_readings(text: str) -> Iterator[Category]:
    """Yield each role's count or rate that `text` names, with the sign of a better value."""
    prefix = re.fullmatch(f"({'|'.join(ROLES)})_(.+)", text.lower())
    roles, name = ([prefix[1]], prefix[2]) if prefix else (list(ROLES), text.lower())
    count = _COUNT_ALIASES.get(name, name)
    for role in roles:
        if count in (*COUNTS[role], *_SUMS[role]):
            yield Category(role, count, -1 if count in UNFAVOURABLE_COUNTS[role] else 1)
            continue
        with suppress(InputError):
            stat = get_stat(name, role)
            yield Category(role, stat.name, 1 if stat.higher_is_better else -1, stat)


def _parse_category(parameter: str, text: str, points: float | None = None) -> Category:
    """Of two roles' counts, choose the one whose sign agrees with `points`: so=-1 is batting."""
    readings = [item for item in _list_readings(text) if points is None or item.stat is None]
    if not readings:
        names = [name for role in ROLES for name in (*COUNTS[role], *_SUMS[role])]
        names += [name for role in ROLES for name in STATS[role] if points is None]
        raise InputError(
            f"`{parameter}` has {text!r}, which is not a projected "
            f"{'count or stat' if points is None else 'count'}. "
            f"Choose from: {', '.join(dict.fromkeys(names))}."
        )
    category = max(readings, key=lambda item: item.weight * (points or 1))
    return category if points is None else category._replace(weight=points)


def _parse_scoring(categories: Names, points: NamedNumbers) -> list[Category]:
    if points is None:
        names = split_names(_DEFAULT_CATEGORIES if categories is None else categories)
        parsed = [_parse_category("categories", name) for name in names]
    else:
        refuse_options("together with `points`", categories=categories)
        pairs = _parse_numbers("points", points, "hr=4,so=-1")
        parsed = [_parse_category("points", name, value) for name, value in pairs if value]
    keys = [(category.role, category.name) for category in parsed]
    for role, name in (key for key in keys if keys.count(key) > 1):
        raise InputError(
            f"`{'categories' if points is None else 'points'}` has the {role} {name} twice. "
            f"To name a role, write batting_{name} or pitching_{name}."
        )
    return parsed


def _divide_budget(
    total: float, counts: Mapping[str, int], scored: set[str], hitter_share: float | None
) -> dict[str, float]:
    """Return each role's dollars. By default, a role without categories gets $1 per slot."""
    if total < sum(counts.values()):
        raise InputError("`budget` is less than $1 for each slot of `roster`. Raise it.")
    hitter_count, pitcher_count = (counts.get(role, 0) for role in ROLES)
    if hitter_share is None and len(scored) == 1:
        hitter_dollars = total - pitcher_count if "batting" in scored else hitter_count
    else:
        lowest = hitter_count / total if pitcher_count else 1
        highest = 1 - pitcher_count / total if hitter_count else 0
        default = min(max(_DEFAULT_HITTER_SHARE, lowest), highest)
        share = default if hitter_share is None else hitter_share
        if not lowest - 1e-12 <= share <= highest + 1e-12:
            raise InputError(
                f"`hitter_share` must be from {lowest:.3g} to {highest:.3g} with this `roster` "
                f"and `budget`, so that each slot gets $1; got {share}."
            )
        hitter_dollars = share * total
    return {"batting": hitter_dollars, "pitching": total - hitter_dollars}


def define_league(
    teams: int,
    budget: float,
    hitter_share: float | None,
    roster: NamedNumbers,
    categories: Names,
    points: NamedNumbers,
) -> FantasyLeague:
    """Validate the parameters of `compute_auction_values`."""
    check_integer("teams", teams, 1, 1000)
    if not 0 < budget <= 10**9:
        raise InputError(f"`budget` must be above 0, up to 1,000,000,000; got {budget}.")
    slots = _parse_roster(_DEFAULT_ROSTER if roster is None else roster, teams)
    scoring = _parse_scoring(categories, points)
    if categories is None and points is None:
        scoring = [category for category in scoring if category.role in slots]
    for category in (item for item in scoring if item.role not in slots):
        raise InputError(
            f"`roster` has no {category.role} slot, but the league scores {category.role} "
            f"{category.name}. Add a slot, or omit the category."
        )
    if not scoring:
        raise InputError("The league scores nothing. Check `categories` and `points`.")
    counts = {role: sum(role_slots.values()) for role, role_slots in slots.items()}
    dollars = _divide_budget(teams * budget, counts, {c.role for c in scoring}, hitter_share)
    return FantasyLeague(teams, budget, slots, dollars, tuple(scoring), points is not None)
