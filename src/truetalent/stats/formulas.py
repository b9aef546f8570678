"""Formulas over a line's counts and constants.

A formula reads them as attributes of its argument. Its arithmetic applies equally to numbers,
NumPy arrays and Polars expressions, so this module imports neither library.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from truetalent.roles import COUNTS

type Formula = Callable[[Any], Any]

FIP_WEIGHTS = {"hr": 13, "bb": 3, "hbp": 3, "so": -2}
# wOBA's weights in a typical season, for comparisons that must not depend on the season.
FIXED_WOBA_WEIGHTS = {
    "bb": 0.69, "hbp": 0.72, "singles": 0.88, "doubles": 1.25, "triples": 1.58, "hr": 2.03,
}  # fmt: skip
WOBA_COUNTS = ("ab", "h", "doubles", "triples", "hr", "bb")


class Line:
    """Attribute access to `get_value`, to the sums that stats share, and to other `formulas`.

    `league` is the line of the whole league, per unit of playing time.
    """

    def __init__(
        self, get_value: Callable[[str], Any], formulas: Mapping[str, Formula] | None = None
    ) -> None:
        self._get_value, self._formulas = get_value, formulas or {}

    def __getattr__(self, name: str) -> Any:
        if name == "league":
            return Line(self._get_league_value, self._formulas)
        formula = SHARED_SUMS.get(name) or self._formulas.get(name)
        return self._get_value(name) if formula is None else formula(self)

    def _get_league_value(self, name: str) -> Any:
        is_count = any(name in counts for counts in COUNTS.values())
        return self._get_value(f"league_{name}" if is_count else name)


def sum_weighted(line: Line, weights: Mapping[str, float]) -> Any:
    """Return the sum of the counts that `weights` names, each times its weight."""
    return sum(weight * getattr(line, name) for name, weight in weights.items())


SHARED_SUMS: Mapping[str, Formula] = {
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
    "fip_runs": lambda x: sum_weighted(x, FIP_WEIGHTS),
    "balls_in_play": lambda x: x.ab - x.so - x.hr + x.sf,
    "balls_allowed": lambda x: x.bf - x.so - x.hr - x.bb - x.hbp,
    "innings": lambda x: x.outs / 3,
}  # fmt: skip


# Every system's projections are scored on one scale: wOBA, and FIP without HBP or its constant.
SCORED_RATES: Mapping[str, Formula] = {
    "batting": lambda x: sum_weighted(x, FIXED_WOBA_WEIGHTS) / (x.ab + x.bb + x.hbp),
    "pitching": lambda x: sum_weighted(x, FIP_WEIGHTS | {"hbp": 0}) / x.innings,
}


def list_inputs(evaluate: Callable[[Callable[[str], Any]], Any]) -> tuple[str, ...]:
    """Return the names that `evaluate` requests from the function that it is given."""
    names: dict[str, float] = {}
    evaluate(lambda name: names.setdefault(name, math.nan))
    return tuple(names)
