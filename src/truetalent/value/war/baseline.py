"""A league's baseline: its run environment, its averages and its replacement level."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP
from truetalent.data.population import Population
from truetalent.errors import ConvergenceError, InsufficientDataError
from truetalent.stats.environment import (
    ENVIRONMENT_KEYS,
    add_environment,
    derive_batting_environment,
    derive_pitching_environment,
)
from truetalent.value.replacement.level_request import FULL_SEASON, LevelRequest
from truetalent.value.replacement.levels import STANDARD, estimate_level
from truetalent.value.replacement.standard import derive_runs_per_win, derive_standard_runs
from truetalent.value.war.runs import Baseline, derive_averages

_FULL_SEASON_TIME = {"batting": FULL_SEASON["batting"], "pitching": 3 * FULL_SEASON["pitching"]}


def _estimate_method_runs(
    dataset: Dataset, role: str, groups: pl.DataFrame, method: str
) -> pl.DataFrame:
    """Return `method_runs` below average for those of `groups` that `method` supports."""
    frames = [groups.select(*ENVIRONMENT_KEYS, method_runs=pl.lit(0.0)).clear()]
    for group, seasons in groups.group_by("league_group").agg("season").iter_rows():
        leagues = () if group == MAIN_GROUP else (group,)
        request = LevelRequest(dataset, Population(role, tuple(seasons), leagues))
        try:
            levels = estimate_level(request, method)
        except InsufficientDataError, ConvergenceError:
            continue
        frames.append(
            levels.select("season", league_group=pl.lit(group), method_runs="runs_below_average")
        )
    return pl.concat(frames)


def derive_baseline(
    dataset: Dataset,
    role: str,
    stints: pl.DataFrame,
    replacement: str = STANDARD,
    basis: str = "fip",
) -> Baseline:
    """Return the baseline of whole leagues' `stints`, which come from `load_stints`.

    The environment's `replacement_method` is "standard" where `replacement` has no level.
    """
    runs_per_win = derive_runs_per_win(dataset, stints["season"].unique().to_list())
    if role == "batting":
        environment = derive_batting_environment(stints)
    else:
        environment = derive_pitching_environment(stints).drop("runs_per_win")
    levels = derive_standard_runs(dataset, role, stints, runs_per_win)
    if replacement == STANDARD:
        levels = levels.with_columns(method_runs="runs_below_average")
    else:
        levels = add_environment(levels, _estimate_method_runs(dataset, role, levels, replacement))
    levels = levels.select(
        *ENVIRONMENT_KEYS,
        replacement_rate=pl.coalesce("method_runs", "runs_below_average") / _FULL_SEASON_TIME[role],
        replacement_method=pl.when(pl.col("method_runs").is_null())
        .then(pl.lit(STANDARD))
        .otherwise(pl.lit(replacement)),
    )
    environment = add_environment(add_environment(environment, runs_per_win), levels)
    return Baseline(role, basis, environment, derive_averages(stints, environment, role, basis))
