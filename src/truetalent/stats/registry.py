"""Each stat, defined once. The command line's help imports this module, so it imports no NumPy."""

import cmath
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import Any, Literal, get_args

from truetalent.errors import InputError
from truetalent.options import check_choice
from truetalent.roles import COUNTS, EVENT_COUNTS, EVENTS, FIP_PARK_ELASTICITY, ROLES, TRIAL_COUNT
from truetalent.stats.formulas import SHARED_SUMS, Formula, Line, list_inputs

type Notation = Literal["average", "percent", "decimal", "integer"]

# What a formula may read besides counts and other stats; `stats.environment` derives them.
CONSTANTS = {
    role: (*names.split(), *(f"league_{count}" for count in COUNTS[role]))
    for role, names in {
        "batting": "w_bb w_hbp w_1b w_2b w_3b w_hr woba_scale batter_woba batter_runs_per_pa",
        "pitching": "fip_constant league_era",
    }.items()
}
# Columns that results have beside the stats' own.
_RESERVED_NAME = re.compile(
    r"name|season|team|league(_.*)?|age|position|role|stat|method|label|trials|observed|estimate"
    r"|sd|luck|salary|advancement|playing_time|park_factor|is_.*|runs_(per_.*|...?)|.*_id|.*_runs"
    r"|(.*_)?(war|lower|upper)"
)


@dataclass(frozen=True)
class Stat:
    """A stat of one role. `register_stat` creates one.

    It describes `name`, `role`, `label`, `formula`, `trials`, `notation`, `higher_is_better` and
    `base`. `aliases` are other spellings of the name.
    """

    name: str
    role: str
    label: str
    formula: Formula = field(repr=False)
    trials: Formula = field(repr=False)
    notation: Notation
    higher_is_better: bool
    base: str | None
    aliases: tuple[str, ...]

    def evaluate(self, get_value: Callable[[str], Any], base_value: Any = None) -> Any:
        """Return the stat of the line that `get_value` reads, at `base_value` of its base."""
        formulas = {name: stat.formula for name, stat in STATS[self.role].items()}
        if self.base is not None and base_value is not None:
            formulas[self.base] = lambda _: base_value
        return self.formula(Line(get_value, formulas))

    def count_trials(self, get_value: Callable[[str], Any]) -> Any:
        """Return the trials of the line that `get_value` reads."""
        return self.trials(Line(get_value))

    @property
    def base_stat(self) -> Stat:
        """The stat that is estimated in order to estimate this one."""
        return self if self.base is None else STATS[self.role][self.base]

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The counts and constants that the stat and its trials read."""
        return list_inputs(
            lambda get_value: (self.evaluate(get_value), self.count_trials(get_value))
        )

    @cached_property
    def other_counts(self) -> tuple[str, ...]:
        """The inputs, such as steals, that plate-appearance events do not determine.

        ERA has none: it is the events' run value plus a residual.
        """
        counts = set(COUNTS[self.role]) - EVENT_COUNTS[self.role]
        return (
            ()
            if self.base_stat.name == "era"
            else tuple(name for name in self.inputs if name in counts)
        )

    @cached_property
    def kind(self) -> Literal["proportion", "mean", "nonlinear"]:
        """Whether the stat is successes over `trials`, a weighted sum over them, or neither."""
        lines = _build_extreme_lines(self.role)
        combined = {name: sum(line[name] for line in lines) for name in COUNTS[self.role]}
        *totals, combined_total = (
            self.evaluate(line.__getitem__) * self.count_trials(line.__getitem__)
            for line in (*lines, lines[0] | combined)
        )
        if not math.isclose(sum(totals), combined_total):
            return "nonlinear"
        is_count = all(math.isclose(total, round(total)) for total in totals)
        is_share = all(0 <= self.evaluate(line.__getitem__) <= 1 for line in lines)
        return "proportion" if is_count and is_share else "mean"

    @cached_property
    def is_signed(self) -> bool:
        """Whether a line can have a negative value."""
        return any(self.evaluate(line.__getitem__) < 0 for line in _build_extreme_lines(self.role))

    def __reduce__(self) -> tuple[Any, ...]:
        # Formulas are lambdas, which pickle cannot store.
        return get_stat, (self.name, self.role)


@cache
def _build_extreme_lines(role: str) -> list[dict[str, float]]:
    """Return a line dominated by each event and each other count, which reveal a stat's form."""
    changes = [(*counts, TRIAL_COUNT[role]) for counts in EVENTS[role].values()]
    changes += [(name,) for name in COUNTS[role] if name not in EVENT_COUNTS[role]]
    # Distinct sizes keep differences and ratios of counts from vanishing by coincidence.
    base = {
        name: sum(3 + 2 * index for index, change in enumerate(changes) if name in change)
        for name in COUNTS[role]
    }
    constants = dict.fromkeys((*CONSTANTS[role], "park_factor"), 2**0.25)
    constants |= {f"league_{name}": count for name, count in base.items()}
    return [
        constants | {name: count + 10_000 * (name in change) for name, count in base.items()}
        for change in changes
    ]


STATS: dict[str, dict[str, Stat]] = {role: {} for role in ROLES}


def _normalize_name(name: str) -> str:
    spelled = re.sub(r"-$", "minus", name.strip().lower()).replace("+", "plus")
    return re.sub(r"[\W_]", "", re.sub(r"%|percent", "pct", spelled))


def _find_stats(name: str) -> list[Stat]:
    """Return each role's stat that `name` spells."""
    key = _normalize_name(name)
    return [
        stat
        for stats in STATS.values()
        for stat in stats.values()
        if key in map(_normalize_name, (stat.name, stat.label, *stat.aliases))
    ]


def _add_stat(
    role: str,
    name: str,
    label: str,
    formula: Formula,
    trials: Formula | None = None,
    notation: Notation = "average",
    *,
    sign: int = 1,
    base: str | None = None,
    aliases: str = "",
) -> None:
    trials = trials or attrgetter(TRIAL_COUNT[role])
    spellings = tuple(filter(None, aliases.split(",")))
    STATS[role][name] = Stat(
        name, role, label, formula, trials, notation, sign > 0, base, spellings
    )


_batting, _pitching = (partial(_add_stat, role) for role in ROLES)
# fmt: off
_batting("woba", "wOBA", lambda x: x.woba_points / x.woba_trials, lambda x: x.woba_trials)
_batting("ops", "OPS", lambda x: x.obp + x.slg)
_batting("obp", "OBP", lambda x: x.times_on_base / x.obp_trials, lambda x: x.obp_trials,
         aliases="oba")
_batting("obp_basic", "basic OBP", lambda x: (x.h + x.bb) / (x.ab + x.bb), lambda x: x.ab + x.bb)
_batting("slg", "SLG", lambda x: x.total_bases / x.ab, lambda x: x.ab)
_batting("avg", "AVG", lambda x: x.h / x.ab, lambda x: x.ab, aliases="ba,batting average")
_batting("iso", "ISO", lambda x: (x.total_bases - x.h) / x.ab, lambda x: x.ab)
_batting("babip", "BABIP", lambda x: (x.h - x.hr) / x.balls_in_play, lambda x: x.balls_in_play)
_batting("k_pct", "K%", lambda x: x.so / x.pa, notation="percent", sign=-1,
         aliases="so%,k,so,k rate,strikeout rate")
_batting("bb_pct", "BB%", lambda x: x.bb / x.pa, notation="percent", aliases="bb,bb rate,walk rate")
_batting("hr_pct", "HR%", lambda x: x.hr / x.pa, notation="percent",
         aliases="hr,hr rate,home run rate")
_batting("rc_per_out", "RC/out", lambda x: x.runs_created / x.batting_outs)
_batting("rc_per_pa", "RC/PA", lambda x: x.runs_created / x.pa)
_batting("rc", "RC", lambda x: x.rc_per_pa * x.pa, notation="integer", base="rc_per_pa",
         aliases="runs created")
_batting("rc27", "RC/27", lambda x: 27 * x.rc_per_out, notation="decimal", base="rc_per_out",
         aliases="rc per 27,rc per 27 outs")
_batting("wrc_plus", "wRC+",
         lambda x: 100 * (2 - x.park_factor
                          + (x.woba - x.batter_woba) / x.woba_scale / x.batter_runs_per_pa),
         notation="integer", base="woba")
_batting("sb_pct", "SB%", lambda x: x.sb / (x.sb + x.cs), lambda x: x.sb + x.cs, "percent")
# OBP and SLG each vary with about the square root of a park's runs.
_batting("ops_plus", "OPS+",
         lambda x: 100 * ((x.obp / x.league.obp + x.slg / x.league.slg) / x.park_factor**0.5 - 1),
         notation="integer")
_pitching("fip", "FIP", lambda x: x.fip_runs / x.innings + x.fip_constant, notation="decimal",
          sign=-1)
_pitching("era", "ERA", lambda x: 9 * x.er / x.innings, notation="decimal", sign=-1)
_pitching("whip", "WHIP", lambda x: (x.h + x.bb) / x.innings, notation="decimal", sign=-1)
_pitching("k_pct", "K%", lambda x: x.so / x.bf, notation="percent")
_pitching("bb_pct", "BB%", lambda x: x.bb / x.bf, notation="percent", sign=-1)
_pitching("hr_pct", "HR%", lambda x: x.hr / x.bf, notation="percent", sign=-1)
_pitching("babip", "BABIP", lambda x: (x.h - x.hr) / x.balls_allowed, lambda x: x.balls_allowed,
          sign=-1)
_pitching("fip_minus", "FIP-",
          lambda x: 100 * x.fip / x.park_factor**FIP_PARK_ELASTICITY / x.league_era,
          notation="integer", sign=-1, base="fip")
_pitching("k_bb_pct", "K-BB%", lambda x: (x.so - x.bb) / x.bf, notation="percent", aliases="k-bb")
_pitching("k_per_9", "K/9", lambda x: 9 * x.so / x.innings, notation="decimal", aliases="so9")
_pitching("era_plus", "ERA+", lambda x: 100 * x.league_era * x.park_factor / x.era,
          notation="integer", base="era")
for _add, _sign in ((_batting, -1), (_pitching, 1)):
    _add("gb_pct", "GB%", lambda x: x.ground_balls / x.batted_balls, lambda x: x.batted_balls,
         "percent", sign=_sign, aliases="gb,ground ball rate")
    _add("swstr_pct", "SwStr%", lambda x: x.swinging_strikes / x.pitch_count,
         lambda x: x.pitch_count, "percent", sign=_sign, aliases="swstr,swinging strike rate")
# fmt: on

BUILTIN_STAT_NAMES = tuple(dict.fromkeys(name for stats in STATS.values() for name in stats))
# The default stat is the first of these that the data supports.
DEFAULT_STAT_NAMES = {
    "batting": "woba ops obp obp_basic slg avg iso babip k_pct bb_pct hr_pct".split(),
    "pitching": "fip era whip k_pct bb_pct hr_pct babip".split(),
}
# The stats that describe a player in `player`, `compare` and `report`.
PROFILE_STAT_NAMES = {
    "batting": "woba wrc_plus avg obp slg k_pct bb_pct hr_pct babip".split(),
    "pitching": "fip fip_minus era whip k_pct bb_pct hr_pct babip".split(),
}


def resolve_stat_name(name: str | Stat) -> str:
    """Return the registry name for `name`, which may be an alias in any letter case."""
    if isinstance(name, Stat):
        return name.name
    if not (matches := _find_stats(str(name))):
        names = dict.fromkeys(name for stats in STATS.values() for name in stats)
        raise InputError(f"Unknown stat {name!r}. Choose from: {', '.join(names)}.")
    return matches[0].name


def get_stat(name: str | Stat, role: str) -> Stat:
    """Return the stat called `name` of `role`, which is "batting" or "pitching"."""
    if (resolved := resolve_stat_name(name)) not in STATS[role]:
        raise InputError(f"{name!r} is not a {role} stat. Choose from: {', '.join(STATS[role])}.")
    return STATS[role][resolved]


def _check_formula(stat: Stat, has_trials: bool) -> None:
    known = {*COUNTS[stat.role], *CONSTANTS[stat.role], "park_factor"}
    try:
        if unknown := sorted(set(stat.inputs) - known):
            raise InputError(
                f"The formula of {stat.name} reads {', '.join(unknown)}. "
                f"The {stat.role} counts are: {', '.join(COUNTS[stat.role])}."
            )
        line = _build_extreme_lines(stat.role)[0]
        # A complex line tests that the formula can be differentiated.
        doubled = line | {name: 2 * line[name] + 0j for name in COUNTS[stat.role]}
        values = [stat.evaluate(counts.__getitem__) for counts in (line, doubled)]
    except (TypeError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"The formula of {stat.name} must be plain arithmetic: {error}."
        ) from error
    if stat.base is None and not cmath.isclose(*values):
        raise InputError(f"{stat.name} grows with playing time. Divide it by a count such as pa.")
    if stat.base is None and stat.other_counts and not has_trials:
        raise InputError(f"{stat.name} reads {stat.other_counts[0]}, so it needs `trials`.")


def register_stat(
    name: str,
    formula: Formula,
    *,
    role: str = "batting",
    trials: Formula | None = None,
    label: str | None = None,
    notation: Notation = "average",
    higher_is_better: bool = True,
    base: str | None = None,
) -> Stat:
    """Add a rate of your own, which every function then accepts as `stat`.

    >>> register_stat("xbh_pct", lambda x: (x.doubles + x.triples + x.hr) / x.pa, label="XBH%")

    Parameters:
        name: The stat's column name, in lower case. Registering it again replaces it.
        formula: A function of a line `x`, in plain arithmetic. It may read counts (`x.hr`), other
            stats (`x.obp`), the league's (`x.league.obp`) and `x.park_factor`.
        role: "batting" or "pitching".
        trials: The denominator, as a function of the line. Default: PA or batters faced.
        label: The heading in tables, which also works as a name. Default: `name`.
        notation: "average" (.312), "percent", "decimal" (3.12) or "integer".
        higher_is_better: Whether the best rows have the highest values.
        base: Another stat of which this one is an increasing or decreasing function. Its
            estimates and intervals are then converted from that stat's.
    """
    role = check_choice("role", role, ROLES)
    check_choice("notation", notation, get_args(Notation.__value__))
    taken = {*BUILTIN_STAT_NAMES, *SHARED_SUMS, *COUNTS["batting"], *COUNTS["pitching"]}
    if name in {*taken, *CONSTANTS[role]} or _RESERVED_NAME.fullmatch(name):
        raise InputError(f"`name` {name!r} is a built-in stat or column. Choose another.")
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise InputError(f"`name` must be a lower-case identifier such as xbh_pct; got {name!r}.")
    label = label or name
    for other in (*_find_stats(name), *_find_stats(label)):
        if other.name != name:
            raise InputError(f"{label!r} is a spelling of the stat {other.name}. Choose another.")
    base = base and get_stat(base, role).name
    if base and STATS[role][base].base:
        raise InputError(f"`base` {base} has a base itself. Use {STATS[role][base].base}.")
    denominator = trials or attrgetter(TRIAL_COUNT[role])
    stat = Stat(name, role, label, formula, denominator, notation, higher_is_better, base, ())
    _check_formula(stat, trials is not None)
    STATS[role][name] = stat
    return stat
