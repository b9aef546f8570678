"""Conversion of season lines, observed or projected, to runs above a league's average.

Each term's raw runs are a linear function of a line's counts. A baseline holds a league's run
environment and its mean raw runs per unit of playing time, so it values lines of any origin.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from truetalent.data.lines import MAJOR_LEAGUES, compute_rate
from truetalent.roles import FIP_PARK_ELASTICITY, PLAYING_TIME
from truetalent.stats.columns import build_column, build_stat_column
from truetalent.stats.environment import ENVIRONMENT_KEYS, add_environment
from truetalent.stats.registry import STATS

PITCHING_BASES = ("fip", "runs-allowed")
COMPONENTS = {
    "batting": ("batting_runs", "baserunning_runs", "fielding_runs", "position_runs"),
    "pitching": ("pitching_runs",),
}
_AVERAGE_KEYS = [*ENVIRONMENT_KEYS, "is_average_separate", "average_league"]
# Where caught stealing is unrecorded, a runner is charged this many per steal.
_CAUGHT_PER_STEAL = 0.3
# Opportunities are unknown, so a batter is charged half of a double play's extra out.
_DOUBLE_PLAY_SHARE = 0.5
# Tom Tango's levels: a replacement pitcher wins .380 as a starter and .470 as a reliever.
_STARTER_WINS_PER_OUT, _RELIEVER_WINS_PER_OUT = 0.09 / 27, 0.03 / 27


@dataclass(frozen=True, eq=False)
class Baseline:
    """One role's standard of comparison, by season and league group.

    `environment` also holds `runs_per_win` and `replacement_rate`, in runs per PA or out.
    """

    role: str
    basis: str
    environment: pl.DataFrame
    averages: pl.DataFrame

    def map_seasons(self, sources: Mapping[int | None, int | None]) -> Self:
        """Return the baseline in which each key of `sources` has the constants of its value."""
        schema = {"target": pl.Int64, "season": pl.Int64}
        pairs = pl.DataFrame(list(sources.items()), schema, orient="row")
        environment, averages = (
            pairs.join(frame, on="season", nulls_equal=True)
            .drop("season")
            .rename({"target": "season"})
            for frame in (self.environment, self.averages)
        )
        return replace(self, environment=environment, averages=averages)


def _build_batting_terms() -> Mapping[str, pl.Expr]:
    pa, steals, caught_runs = pl.col("pa"), pl.col("sb"), pl.col("runs_cs")
    has_no_trials = (pa == 0) | (build_column(lambda x: x.woba_trials) == 0)
    rate = build_stat_column(STATS["batting"]["woba"]) / pl.col("woba_scale")
    park_rate = (pl.col("park_factor") - 1) * pl.col("runs_per_pa")
    average = pl.col("batter_woba") / pl.col("woba_scale")
    caught = pl.col("cs").fill_null(_CAUGHT_PER_STEAL * steals)
    return {
        "batting": pl.when(has_no_trials)
        .then(0 * average)
        .otherwise(pa * (rate - average - park_rate)),
        "steal": steals * pl.col("runs_sb") + caught * caught_runs,
        "double_play": _DOUBLE_PLAY_SHARE * pl.col("gidp") * caught_runs,
        "fielding": pl.col("raw_fielding_runs"),
        "position": pl.col("position_rate") * pa,
    }


def _build_pitching_terms(basis: str) -> Mapping[str, pl.Expr]:
    outs, park_factor = pl.col("outs"), pl.col("park_factor")
    innings, runs_per_win = outs / 3, pl.col("runs_per_win")
    # Unearned runs are added at the league's rate.
    unearned = (pl.col("league_ra9") - pl.col("league_era")) * innings / 9
    fip_runs = build_column(lambda x: (x.fip_runs + x.fip_constant * x.innings) / 9) + unearned
    allowed = pl.coalesce("r", pl.col("er") + unearned) / park_factor
    fip_runs /= park_factor**FIP_PARK_ELASTICITY
    runs = pl.coalesce([fip_runs, allowed] if basis == "fip" else [allowed])
    relief_level = pl.col("league_ra9") * innings / 9 + _RELIEVER_WINS_PER_OUT * runs_per_win * outs
    return {
        "pitching": (pl.col("leverage") - 1) * (relief_level - runs).fill_null(0) - runs,
        "starter": _STARTER_WINS_PER_OUT * runs_per_win * pl.col("starter_share") * outs,
    }


def _add_raw_runs(lines: pl.DataFrame, role: str, basis: str) -> tuple[pl.DataFrame, list[str]]:
    """Add `_<term>` to lines that carry their environment; a line needs its role's main term."""
    terms = _build_batting_terms() if role == "batting" else _build_pitching_terms(basis)
    names = [f"_{name}" for name in terms]
    lines = lines.with_columns(term.alias(f"_{name}") for name, term in terms.items())
    is_valued = pl.col(f"_{role}").is_not_null() & pl.col(PLAYING_TIME[role]).is_not_null()
    return lines.with_columns(pl.when(is_valued).then(pl.col(names))), names


def derive_averages(
    stints: pl.DataFrame, environment: pl.DataFrame, role: str, basis: str
) -> pl.DataFrame:
    """Return mean raw runs per unit of playing time, by league group and by major league.

    The AL and NL have their own because their rules differed and park factors are relative to
    the league. A league group's row has a null `average_league`.
    """
    stints, names = _add_raw_runs(add_environment(stints, environment), role, basis)
    time = pl.col(PLAYING_TIME[role])
    is_major = pl.col("league").is_in(MAJOR_LEAGUES).fill_null(False).all().over(ENVIRONMENT_KEYS)
    means = [compute_rate(pl.col(name), time).alias(f"{name}_mean") for name in names]
    return pl.concat(
        rows.group_by(_AVERAGE_KEYS).agg(means).drop_nulls(f"_{role}_mean")
        for rows in (
            stints.with_columns(average_league=pl.lit(None, pl.String)),
            stints.filter(is_major).with_columns(average_league="league"),
        )
    )


def _join_averages(lines: pl.DataFrame, averages: pl.DataFrame) -> pl.DataFrame:
    """Join each line to its league's averages, else to its league group's."""
    known = averages.select(*_AVERAGE_KEYS, _known_league="average_league")
    return (
        lines.with_columns(average_league="league")
        .join(known, on=_AVERAGE_KEYS, how="left", nulls_equal=True, maintain_order="left")
        .with_columns(average_league="_known_league")
        .join(averages, on=_AVERAGE_KEYS, how="left", nulls_equal=True, maintain_order="left")
    )


def sum_recorded_columns(*columns: str | pl.Expr) -> pl.Expr:
    """Sum the columns of each row; null where all are null."""
    return pl.when(pl.coalesce(columns).is_not_null()).then(pl.sum_horizontal(columns))


def add_runs(lines: pl.DataFrame, baseline: Baseline) -> pl.DataFrame:
    """Add the environment, the role's `COMPONENTS` and `replacement_runs`; null is unrecorded.

    Counts may be fractional. Besides them, lines need the columns of `load_stints`.
    """
    role, averages = baseline.role, baseline.averages
    lines = add_environment(lines, baseline.environment)
    valued, names = _add_raw_runs(lines, role, baseline.basis)
    time = pl.col(PLAYING_TIME[role])
    valued = _join_averages(valued, averages).with_columns(
        pl.col(name) - time * pl.col(f"{name}_mean").fill_null(pl.when(time == 0).then(0))
        for name in names
    )
    replacement = time * pl.col("replacement_rate") * ~pl.col("is_average_separate")
    if role == "batting":
        components = {
            "batting_runs": pl.col("_batting"),
            "baserunning_runs": sum_recorded_columns("_steal", "_double_play"),
            "fielding_runs": pl.col("_fielding"),
            "position_runs": pl.col("_position"),
        }
    else:
        components = {"pitching_runs": pl.col("_pitching")}
        replacement += pl.col("_starter").fill_null(0)
    return valued.select(
        *lines.columns,
        **components,
        replacement_runs=pl.when(pl.col(f"_{role}").is_not_null()).then(replacement),
    )
