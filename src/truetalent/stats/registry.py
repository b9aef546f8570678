"""Each stat, defined once.

A formula reads counts and constants as attributes of its argument, and its arithmetic applies
equally to NumPy arrays and Polars expressions. The command line's help imports this module, so
it imports neither library.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from truetalent.errors import InputError

ROLES = ("batting", "pitching")
# Other counts are labelled by their upper-case name.
COUNT_LABELS = {"doubles": "2B", "triples": "3B", "outs": "IP"}

type Formula = Callable[[Any], Any]


class Line:
    """Attribute access to counts and constants, with the sums that several stats share."""

    def __init__(self, get_value: Callable[[str], Any]) -> None:
        self._get_value = get_value

    def __getattr__(self, name: str) -> Any:
        return _SUMS[name](self) if name in _SUMS else self._get_value(name)


_SUMS: Mapping[str, Formula] = {
    "singles": lambda x: x.h - x.doubles - x.triples - x.hr,
    "total_bases": lambda x: x.h + x.doubles + 2 * x.triples + 3 * x.hr,
    "times_on_base": lambda x: x.h + x.bb + x.hbp,
    "batting_outs": lambda x: x.ab - x.h + x.sh + x.sf,
    "obp_trials": lambda x: x.ab + x.bb + x.hbp + x.sf,
    "woba_trials": lambda x: x.obp_trials - x.ibb,
    "woba_points": lambda x: (
        x.w_bb * (x.bb - x.ibb) + x.w_hbp * x.hbp
        + x.w_1b * x.singles + x.w_2b * x.doubles + x.w_3b * x.triples + x.w_hr * x.hr
    ),
    "runs_created": lambda x: (
        x.total_bases * x.times_on_base / (x.times_on_base + x.batting_outs)
    ),
    "fip_runs": lambda x: 13 * x.hr + 3 * (x.bb + x.hbp) - 2 * x.so,
    "innings": lambda x: x.outs / 3,
}  # fmt: skip


def get_inputs(formula: Formula) -> tuple[str, ...]:
    """Return the names of the counts and constants that `formula` reads."""
    names: dict[str, float] = {}
    formula(Line(lambda name: names.setdefault(name, float("nan"))))
    return tuple(names)


@dataclass(frozen=True)
class Stat:
    """A stat of one role.

    `kind` is "proportion" for successes out of `trials`, "mean" for a weighted sum over `trials`,
    and "nonlinear" otherwise. With `base`, the stat is an increasing function of that other stat.
    """

    name: str
    label: str
    kind: Literal["proportion", "mean", "nonlinear"]
    formula: Formula
    trials: Formula
    notation: Literal["average", "percent", "decimal", "integer"] = "average"
    higher_is_better: bool = True
    base: str | None = None
    role: str = "batting"


def _define_ratio(
    name: str,
    label: str,
    numerator: Formula,
    trials: Formula,
    kind: Literal["proportion", "mean"] = "proportion",
    **options: Any,
) -> Stat:
    return Stat(name, label, kind, lambda x: numerator(x) / trials(x), trials, **options)


def _define_nonlinear(name: str, label: str, formula: Formula, **options: Any) -> Stat:
    trials = attrgetter("bf" if options.get("role") == "pitching" else "pa")
    return Stat(name, label, "nonlinear", formula, trials, **options)


_PERCENT: dict[str, Any] = {"notation": "percent"}
_PITCHING: dict[str, Any] = {"role": "pitching", "higher_is_better": False}
_PITCHING_RATE = _PITCHING | {"notation": "decimal"}

# Within a role, the default stat is the first one that the data supports.
_STATS = (
    _define_ratio("woba", "wOBA", lambda x: x.woba_points, lambda x: x.woba_trials, "mean"),
    _define_nonlinear(
        "ops", "OPS", lambda x: x.times_on_base / x.obp_trials + x.total_bases / x.ab
    ),
    _define_ratio("obp", "OBP", lambda x: x.times_on_base, lambda x: x.obp_trials),
    _define_ratio("obp_basic", "basic OBP", lambda x: x.h + x.bb, lambda x: x.ab + x.bb),
    _define_ratio("slg", "SLG", lambda x: x.total_bases, lambda x: x.ab, "mean"),
    _define_ratio("avg", "AVG", lambda x: x.h, lambda x: x.ab),
    _define_ratio("iso", "ISO", lambda x: x.total_bases - x.h, lambda x: x.ab, "mean"),
    _define_ratio("babip", "BABIP", lambda x: x.h - x.hr, lambda x: x.ab - x.so - x.hr + x.sf),
    _define_ratio(
        "k_pct", "K%", lambda x: x.so, lambda x: x.pa, higher_is_better=False, **_PERCENT
    ),
    _define_ratio("bb_pct", "BB%", lambda x: x.bb, lambda x: x.pa, **_PERCENT),
    _define_ratio("hr_pct", "HR%", lambda x: x.hr, lambda x: x.pa, **_PERCENT),
    _define_nonlinear("rc_per_out", "RC/out", lambda x: x.runs_created / x.batting_outs),
    _define_nonlinear("rc_per_pa", "RC/PA", lambda x: x.runs_created / x.pa),
    _define_nonlinear(
        "rc", "RC", lambda x: x.rc_per_pa * x.pa, base="rc_per_pa", notation="integer"
    ),
    _define_nonlinear(
        "rc27", "RC/27", lambda x: 27 * x.rc_per_out, base="rc_per_out", notation="decimal"
    ),
    _define_nonlinear(
        "wrc_plus",
        "wRC+",
        lambda x: (
            100
            * (2 - x.park_factor + (x.woba - x.batter_woba) / x.woba_scale / x.batter_runs_per_pa)
        ),
        base="woba",
        notation="integer",
    ),
    _define_nonlinear(
        "fip", "FIP", lambda x: x.fip_runs / x.innings + x.fip_constant, **_PITCHING_RATE
    ),
    _define_nonlinear("era", "ERA", lambda x: 9 * x.er / x.innings, **_PITCHING_RATE),
    _define_nonlinear("whip", "WHIP", lambda x: (x.h + x.bb) / x.innings, **_PITCHING_RATE),
    _define_ratio("k_pct", "K%", lambda x: x.so, lambda x: x.bf, role="pitching", **_PERCENT),
    _define_ratio("bb_pct", "BB%", lambda x: x.bb, lambda x: x.bf, **_PITCHING, **_PERCENT),
    _define_ratio("hr_pct", "HR%", lambda x: x.hr, lambda x: x.bf, **_PITCHING, **_PERCENT),
    _define_ratio(
        "babip",
        "BABIP",
        lambda x: x.h - x.hr,
        lambda x: x.bf - x.so - x.hr - x.bb - x.hbp,
        **_PITCHING,
    ),
    _define_nonlinear(
        "fip_minus",
        "FIP-",
        lambda x: 100 * x.fip / x.park_factor / x.league_era,
        base="fip",
        notation="integer",
        **_PITCHING,
    ),
)
STATS = {role: {stat.name: stat for stat in _STATS if stat.role == role} for role in ROLES}
MAIN_STATS = {
    role: tuple(STATS[role][name] for name in names.split())
    for role, names in (
        ("batting", "woba wrc_plus avg obp slg k_pct bb_pct hr_pct babip"),
        ("pitching", "fip fip_minus era whip k_pct bb_pct hr_pct babip"),
    )
}
STAT_NAMES = tuple(dict.fromkeys(stat.name for stat in _STATS))

_ALIASES = {
    "avg": ("ba", "batting average"),
    "obp": ("oba",),
    "k_pct": ("so%", "k", "so", "k rate", "strikeout rate"),
    "bb_pct": ("bb", "bb rate", "walk rate"),
    "hr_pct": ("hr", "hr rate", "home run rate"),
    "rc": ("runs created",),
    "rc27": ("rc per 27", "rc per 27 outs"),
}


def _normalize_name(name: str) -> str:
    spelled = re.sub(r"-$", "minus", name.strip().lower()).replace("+", "plus")
    return re.sub(r"[\W_]", "", re.sub(r"%|percent", "pct", spelled))


_NAMES = {
    _normalize_name(alias): stat.name
    for stat in _STATS
    for alias in (stat.name, stat.label, *_ALIASES.get(stat.name, ()))
}


def resolve_stat_name(name: str) -> str:
    """Return the registry name for `name`, which may be an alias in any letter case."""
    if (normalized := _normalize_name(name)) not in _NAMES:
        raise InputError(f"Unknown stat {name!r}. Choose from: {', '.join(STAT_NAMES)}.")
    return _NAMES[normalized]


def get_stat(name: str, role: str) -> Stat:
    """Return the role's stat called `name`."""
    if (resolved := resolve_stat_name(name)) not in STATS[role]:
        raise InputError(f"{name!r} is not a {role} stat. Choose from: {', '.join(STATS[role])}.")
    return STATS[role][resolved]
