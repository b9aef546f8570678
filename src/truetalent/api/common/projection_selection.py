"""The seasons and league groups that `project` and `backtest` cover."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import polars as pl

from truetalent.api.common.options import Names, SeasonOption, describe_seasons, parse_seasons
from truetalent.api.common.selection import filter_leagues
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import select_stints
from truetalent.projection.lines import Projection
from truetalent.schema import Dataset


def _label_table(dataset: Dataset, table_name: str, season: int) -> pl.DataFrame:
    table = dataset.get_table(table_name)
    return table.with_columns(pl.col("season").fill_null(season)) if "season" in table else table


def label_null_season(dataset: Dataset, season: int) -> Dataset:
    """Return `dataset` with `season` in place of the null season."""
    loaders = {name: partial(_label_table, dataset, name, season) for name in dataset.loaders}
    return replace(dataset, loaders=loaders)


@lru_cache(maxsize=2)
def list_seasons(dataset: Dataset, role: str) -> tuple[int, ...]:
    """Return the role's seasons in ascending order, without the null season."""
    return tuple(dataset.get_table(role)["season"].drop_nulls().unique().sort())


def resolve_projected_seasons(dataset: Dataset, role: str, season: SeasonOption) -> list[int]:
    """Return the seasons to project: by default the one in progress, else the next."""
    available = list_seasons(dataset, role)
    if not available:
        raise InputError(
            f"{dataset.source} has no season column. Omit --season, or label the file: "
            "--data 2024=PATH."
        )
    if season is None:
        return [dataset.season_in_progress or available[-1] + 1]
    requested = parse_seasons(season)
    selected = [year for year in requested if year - 1 in available]
    if not selected or requested[0] <= available[0] or requested[-1] > available[-1] + 1:
        raise InputError(
            f"Cannot project {describe_seasons(requested)}: a projection needs the season before, "
            f"and {dataset.source} covers {describe_seasons(available)}"
            + (", with gaps." if available[-1] - available[0] >= len(available) else ".")
        )
    return selected


def list_league_groups(
    dataset: Dataset, role: str, seasons: Sequence[int], league: Names
) -> list[str]:
    """Return the league groups that `league` selects in the seasons before `seasons`."""
    stints = filter_leagues(select_stints(dataset, role, [year - 1 for year in seasons]), league)
    if stints.is_empty():
        raise InsufficientDataError(f"{dataset.source} has no {role} lines to project from.")
    return stints["league_group"].unique().sort().to_list()


def describe_fallbacks(projections: Sequence[Projection]) -> list[str]:
    """Return a note on the seasons that Marcel served in place of the default method."""
    fallbacks = [item for item in projections if item.fallback_reason is not None]
    if not fallbacks:
        return []
    seasons = describe_seasons([item.season for item in fallbacks])
    return [
        f"Marcel replaces the multi-season method{seasons and ' in ' + seasons}: "
        f"{fallbacks[-1].fallback_reason}."
    ]
