"""One row per projected player and stat, beside what happened."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from truetalent.data.schema import PLAYER_SEASON
from truetalent.errors import InputError
from truetalent.options import split_names
from truetalent.projection.intervals import INTERVAL_COUNTS
from truetalent.projection.projected_lines import Projection
from truetalent.projection.scoring import (
    SCORED_STATS,
    build_scored_rate,
    link_outcomes,
    match_scored,
)
from truetalent.roles import COUNTS, PLAYING_TIME, ROLES
from truetalent.stats.registry import STATS, Stat, resolve_stat_name
from truetalent.stats.support import StatOption

CALIBRATION_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
SCORED_TIME = {"batting": "pa", "pitching": "innings"}
ALL_STATS = "all"
_COUNT_ALIASES = {"2b": "doubles", "3b": "triples", "ip": "innings"}


def _list_scorable(role: str) -> list[str]:
    return list(dict.fromkeys((*STATS[role], SCORED_TIME[role], *COUNTS[role])))


def resolve_scored_names(stat: StatOption, roles: Sequence[str]) -> dict[str, list[str]]:
    """Return the stats and counts to score, for each of `roles` that has any.

    A count's name, such as "hr", means the count. wOBA or FIP alone brings playing time with it.
    """
    items = [stat] if isinstance(stat, str | Stat) else list(stat or ())
    spellings = split_names([item.name if isinstance(item, Stat) else item for item in items])
    names = [_COUNT_ALIASES.get(name.lower(), name.lower()) for name in spellings]
    if ALL_STATS in names:
        return {role: _list_scorable(role) for role in roles}
    known = {name for role in ROLES for name in _list_scorable(role)}
    names = list(dict.fromkeys(n if n in known else resolve_stat_name(n) for n in names))
    if unknown := set(names).difference(*map(_list_scorable, roles)):
        raise InputError(f"`stat` {', '.join(sorted(unknown))} is not a {roles[0]} stat or count.")
    if set(names) <= set(SCORED_STATS.values()):
        roles = [role for role in roles if not names or SCORED_STATS[role] in names]
        return {role: [SCORED_STATS[role], SCORED_TIME[role]] for role in roles}
    selected = {role: [name for name in names if name in _list_scorable(role)] for role in roles}
    return {role: names for role, names in selected.items() if names}


def _build_value(role: str, name: str) -> pl.Expr:
    if name == SCORED_STATS[role]:
        return build_scored_rate(role)
    return pl.col("outs") / 3 if name == "innings" else pl.col(name).cast(pl.Float64)


def _test_coverage(projection: Projection, actual: pl.Series, interval: float) -> pl.Series:
    lower, upper = projection.compute_bounds(actual.name, interval)
    values = actual.cast(pl.Float64).to_numpy()
    # A null bound of a stat such as ERA+ is unbounded.
    is_known = ~np.isnan(values + np.fmax(lower, upper))
    return pl.select(
        pl.when(pl.Series(is_known)).then(pl.Series(~((values < lower) | (values > upper))))
    ).to_series()


def tabulate_outcomes(
    projection: Projection, outcomes: pl.DataFrame, names: Sequence[str], interval: float
) -> pl.DataFrame:
    """Return the rows of `Backtest` for one projection.

    A rate is tested at the actual playing time, by which it is weighted. A count is tested as it
    was projected, and is 0 for someone who did not play.
    """
    role, time_name = projection.role, PLAYING_TIME[projection.role]
    matched, actual = link_outcomes(projection, outcomes)
    actual = actual.with_columns(
        pl.when(pl.col(time_name).is_null() & (pl.col(name).count() > 0))
        .then(0)
        .otherwise(name)
        .alias(name)
        for name in COUNTS[role]
    )
    players = projection.lines.with_columns(
        expected_time=_build_value(role, SCORED_TIME[role]),
        expected_rate=build_scored_rate(role) * (1 if role == "batting" else -1),
    )
    frames = []
    for name in names:
        is_count, value = name not in STATS[role], _build_value(role, name)
        observed = actual[time_name if name == "innings" else name]
        columns: dict[str, pl.Series] = {}
        if not is_count or observed.name in (time_name, *INTERVAL_COUNTS[role]):
            tested = projection if is_count else matched
            columns["is_covered"] = _test_coverage(tested, observed, interval)
        if name == SCORED_STATS[role]:
            levels = [_test_coverage(matched, observed, level) for level in CALIBRATION_LEVELS]
            columns["coverage"] = pl.select(pl.concat_list(levels)).to_series()
        weight = pl.lit(1.0) if is_count else _build_value(role, SCORED_TIME[role])
        frame = players.select(
            *(*PLAYER_SEASON, "league", "league_group", "age", "expected_time", "expected_rate"),
            *actual.select(actual=value, weight=weight),
            stat=pl.lit(name),
            is_count=is_count,
            is_scored=match_scored(role) | (not is_count),
            projected=value,
            **columns,
        )
        frames.append(frame.filter("is_scored"))
    empty = pl.DataFrame(schema={"is_covered": pl.Boolean, "coverage": pl.List(pl.Boolean)})
    return pl.concat([*frames, empty], how="diagonal")
