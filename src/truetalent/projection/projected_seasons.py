"""The seasons and league groups that a projection or a backtest covers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.population import Population, select_population_stints
from truetalent.errors import InputError
from truetalent.options import SeasonOption, describe_seasons, parse_seasons


def _label_table(dataset: Dataset, table_name: str, season: int) -> pl.DataFrame:
    table = dataset.get_table(table_name)
    return table.with_columns(pl.col("season").fill_null(season)) if "season" in table else table


def label_null_season(dataset: Dataset, season: int) -> Dataset:
    """Return `dataset` with `season` in place of the null season."""
    loaders = {name: partial(_label_table, dataset, name, season) for name in dataset.loaders}
    return replace(dataset, loaders=loaders)


def resolve_projected_seasons(dataset: Dataset, role: str, season: SeasonOption) -> list[int]:
    """Return the seasons to project: by default the one in progress, else the next."""
    available = list(filter(None, dataset.list_seasons(role)))
    if not available:
        raise InputError(
            f"{dataset.source} has no season column. Omit `season`, or label the file: "
            '`data="2024=PATH"`.'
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
    dataset: Dataset, role: str, seasons: Sequence[int], leagues: Sequence[str]
) -> dict[str, bool]:
    """Return the league groups of the seasons before `seasons`, and whether each is a default."""
    population = Population(role, tuple(year - 1 for year in seasons), tuple(leagues))
    groups = select_population_stints(dataset, population).group_by("league_group")
    return dict(sorted(groups.agg(pl.col("is_default_league").any()).rows()))


def select_leagues(rows: pl.DataFrame, leagues: Sequence[str]) -> pl.DataFrame:
    """Keep the projected rows whose last league is one of `leagues`, if any are given."""
    codes = [league.upper() for league in leagues]
    if codes in ([], ["MLB"]):
        return rows
    return rows.filter(pl.col("league").str.to_uppercase().is_in(codes))
