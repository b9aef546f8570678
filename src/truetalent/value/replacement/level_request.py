"""The population behind a replacement level, and the level's conversion to runs."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import build_lines
from truetalent.data.population import Population, select_population_stints
from truetalent.errors import InsufficientDataError
from truetalent.options import DEFAULT_INTERVAL
from truetalent.roles import COUNTS
from truetalent.stats.columns import build_column, build_stat_column, get_input_column
from truetalent.stats.environment import add_environment, derive_environment
from truetalent.stats.registry import STATS, Stat

LEVEL_STATS = {"batting": STATS["batting"]["rc_per_out"], "pitching": STATS["pitching"]["fip"]}
DEFAULT_MIN_TRIALS, DEFAULT_COMPONENT_COUNT, DEFAULT_SHARE = 11, 3, 0.8
CUTOFF_COUNTS = {"batting": "ab", "pitching": "outs"}
# `runs_below_average` is per this many plate appearances or innings.
FULL_SEASON = {"batting": 600, "pitching": 200}


@dataclass(frozen=True, eq=False)
class LevelRequest:
    """The settings of one population's replacement levels, in which league groups are pooled.

    `population.min_trials` is in at-bats, or outs for pitchers. `prior` is the mixture's Dirichlet
    parameters, "daub" or "fitted"; `share` is the heuristic's 80%.
    """

    dataset: Dataset
    population: Population
    interval: float = DEFAULT_INTERVAL
    prior: str | tuple[float, ...] = "daub"
    component_count: int = DEFAULT_COMPONENT_COUNT
    share: float = DEFAULT_SHARE

    @property
    def stat(self) -> Stat:
        """The stat in whose units the level is given."""
        return LEVEL_STATS[self.role]

    @property
    def role(self) -> str:
        """Batting or pitching."""
        return self.population.role

    @property
    def min_trials(self) -> int:
        """The fewest at-bats or outs of a line in the population."""
        return self.population.min_trials or DEFAULT_MIN_TRIALS

    @cached_property
    def stints(self) -> pl.DataFrame:
        """The stints of the population's leagues."""
        return select_population_stints(self.dataset, self.population).filter("is_default_league")

    @cached_property
    def lines(self) -> pl.DataFrame:
        """The population's lines, by season, with each one's observed `rate`."""
        for name in self.stat.inputs:
            if (
                name in COUNTS[self.role]
                and not self.stints.select(get_input_column(name).count()).item()
            ):
                raise InsufficientDataError(
                    f"A {self.role} replacement level needs the column {name!r}, which "
                    f'{self.dataset.source} lacks. Map it with `column="{name}=HEADER"`.'
                )
        lines = build_lines(self.dataset, self.stints, self.role)
        if self.role == "pitching":
            lines = add_environment(
                lines, derive_environment(self.dataset, self.role, self.population.seasons)
            )
        lines = (
            lines.filter("is_in_role", pl.col(CUTOFF_COUNTS[self.role]) >= self.min_trials)
            .with_columns(rate=build_stat_column(self.stat))
            .drop_nulls("rate")
            # Every level is relative to the league's rate, which must be positive.
            .filter(pl.mean("rate").over("season") > 0)
            .sort("season", "player_id")
        )
        if lines.is_empty():
            raise InsufficientDataError(
                f"No {self.role} line has {self.min_trials}+ {CUTOFF_COUNTS[self.role]} and a "
                f"positive {self.stat.label}. Lower `population_min_trials`."
            )
        return lines

    @cached_property
    def league(self) -> pl.DataFrame:
        """Per season: `player_count`, `league_rate`, its inputs' totals and `runs_per_unit`.

        (level - league_rate) * runs_per_unit is runs below average in a full season.
        """
        totals = self.lines.group_by("season", maintain_order=True).agg(
            (get_input_column(name).sum() if name in COUNTS[self.role] else pl.mean(name)).alias(
                name
            )
            for name in self.stat.inputs
        )
        runs_per_unit = pl.lit(FULL_SEASON["pitching"] / 9)
        if self.role == "batting":
            runs_per_unit = build_column(lambda x: -FULL_SEASON["batting"] * x.batting_outs / x.pa)
        return totals.select(
            "season",
            pl.col(self.stat.inputs).name.prefix("total_"),
            player_count=self.lines["season"].unique_counts().cast(pl.Int64),
            league_rate=build_stat_column(self.stat),
            runs_per_unit=runs_per_unit,
        )
