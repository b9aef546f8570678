"""The population behind a replacement level, and the level's conversion to runs."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name

import polars as pl

from truetalent.errors import InsufficientDataError
from truetalent.lines import (
    OPTIONAL_COUNTS,
    Seasons,
    add_role_flags,
    match_role,
    merge_stints,
    select_stints,
)
from truetalent.schema import COUNTS, Dataset
from truetalent.stats.columns import build_column, get_input_column, get_stat_inputs
from truetalent.stats.environment import add_environment, derive_environment
from truetalent.stats.registry import STATS, Stat
from truetalent.value.replacement import REPLACEMENT_METHODS

LEVEL_STATS = {"batting": STATS["batting"]["rc_per_out"], "pitching": STATS["pitching"]["fip"]}
CUTOFF_COUNTS = {"batting": "ab", "pitching": "outs"}
# `runs_below_average` is per this many plate appearances or innings.
FULL_SEASON = {"batting": 600, "pitching": 200}


@dataclass(frozen=True, eq=False)
class LevelRequest:
    """One role's replacement level for `seasons`, among the stints that `league_filter` matches.

    The population has more than `cutoff` at-bats (outs for pitchers). `prior` is the mixture's
    Dirichlet parameters, "daub" or "fitted"; `share` is the heuristic's 80%.
    """

    dataset: Dataset
    role: str
    seasons: Seasons
    league_filter: pl.Expr
    interval: float = 0.8
    cutoff: int = 10
    prior: str | tuple[float, ...] = "daub"
    component_count: int = 3
    share: float = 0.8

    @property
    def stat(self) -> Stat:
        """The stat in whose units the level is given."""
        return LEVEL_STATS[self.role]

    @cached_property
    def lines(self) -> pl.DataFrame:
        """The population's merged lines, by season, with each one's observed `rate`."""
        stints = select_stints(self.dataset, self.role, self.seasons).filter(self.league_filter)
        counts = [name for name in get_stat_inputs(self.stat) if name in COUNTS[self.role]]
        for name in counts:
            if stints.select(get_input_column(name).count()).item() == 0:
                raise InsufficientDataError(
                    f"A {self.role} replacement level needs the column {name!r}, which "
                    f"{self.dataset.source} lacks. Map it with --column {name}=HEADER."
                )
        needed = {"player_id", "season", "league_group", "position", "g", "h", "so", *counts}
        needed |= {"er"} & COUNTS[self.role].keys()
        lines = merge_stints(stints.select(sorted(needed | {*OPTIONAL_COUNTS})), self.role)
        lines = add_role_flags(
            self.dataset, lines.filter(pl.col(CUTOFF_COUNTS[self.role]) > self.cutoff), self.role
        )
        if self.role == "pitching":
            lines = add_environment(
                lines, derive_environment(self.dataset, self.role, self.seasons)
            )
        lines = (
            lines.filter(match_role(self.role))
            .with_columns(rate=build_column(self.stat.formula))
            .drop_nulls("rate")
            # Every level is relative to the league's rate, which must be positive.
            .filter(pl.mean("rate").over("season") > 0)
            .sort("season", "player_id")
        )
        if lines.is_empty():
            raise InsufficientDataError(
                f"No {self.role} line has {CUTOFF_COUNTS[self.role]} above {self.cutoff} and a "
                f"positive {self.stat.label}. Lower --population-min-trials."
            )
        return lines

    @cached_property
    def league(self) -> pl.DataFrame:
        """Per season: `player_count`, the population's `league_rate`, and `runs_per_unit`.

        (level - league_rate) * runs_per_unit is runs below average in a full season.
        """
        inputs = get_stat_inputs(self.stat)
        totals = self.lines.group_by("season", maintain_order=True).agg(
            (get_input_column(name).sum() if name in COUNTS[self.role] else pl.mean(name)).alias(
                name
            )
            for name in inputs
        )
        runs_per_unit = pl.lit(FULL_SEASON["pitching"] / 9)
        if self.role == "batting":
            runs_per_unit = build_column(lambda x: -FULL_SEASON["batting"] * x.batting_outs / x.pa)
        return totals.select(
            "season",
            player_count=self.lines["season"].unique_counts().cast(pl.Int64),
            league_rate=build_column(self.stat.formula),
            runs_per_unit=runs_per_unit,
        )


def estimate_level(request: LevelRequest, method: str) -> pl.DataFrame:
    """Run a registered method and add the level's `league_ratio` and `runs_below_average`."""
    levels: pl.DataFrame = resolve_name(REPLACEMENT_METHODS[method])(request)
    level, league_rate = pl.col("level"), pl.col("league_rate")
    return (
        levels.join(request.league, on="season", nulls_equal=True, maintain_order="left")
        .with_columns(
            role=pl.lit(request.role),
            method=pl.lit(method),
            league_ratio=(level / league_rate).fill_nan(None),
            runs_below_average=(level - league_rate) * pl.col("runs_per_unit"),
        )
        .drop("runs_per_unit")
    )
