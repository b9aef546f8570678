"""Selection of the dataset, role, seasons and leagues to compute."""

from collections.abc import Collection
from functools import lru_cache

import polars as pl

from truetalent.api.common.options import (
    Names,
    SeasonOption,
    check_choice,
    describe_seasons,
    list_names,
    parse_seasons,
    split_names,
)
from truetalent.api.common.rows import filter_rows
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import (
    MAIN_GROUP,
    Seasons,
    build_lines,
    match_leagues,
    match_role,
    select_stints,
)
from truetalent.readers.lookup import find_player
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.readers.update import apply_update
from truetalent.schema import Dataset
from truetalent.stats.columns import add_stats
from truetalent.stats.environment import add_environment, derive_environment
from truetalent.stats.parks import add_park_factors
from truetalent.stats.registry import ROLES, STATS, resolve_stat_name

IDENTITY_COLUMNS = ("player_id", "name", "season", "team")
EXTERNAL_IDENTIFIERS = ("bbref_id", "retro_id")


def resolve_role(dataset: Dataset, role: str | None, stat: str | None = None) -> str:
    """Return `role` or, without it, the one that the stat or the data implies, else batting."""
    if role is not None:
        candidates = [check_choice("role", role, ROLES)]
    else:
        candidates = [r for r in ROLES if stat is None or resolve_stat_name(stat) in STATS[r]]
    if dataset.season_in_progress is not None:
        # The role that the update has comes first.
        candidates.sort(
            key=lambda r: dataset.season_in_progress not in dataset.get_table(r)["season"]
        )
    for candidate in candidates:
        if dataset.has_table(candidate):
            return candidate
    advice = "Run `teams` on standings" if dataset.has_table("teams") else "Check --role and --stat"
    raise InsufficientDataError(
        f"{dataset.source} has no {' or '.join(candidates)} lines. {advice}."
    )


def resolve_seasons(dataset: Dataset, table_name: str, season: SeasonOption) -> list[int | None]:
    """Return the table's seasons that `season` selects, by default the latest."""
    available = dataset.get_table(table_name)["season"].unique().sort().to_list()
    if not available:
        raise InsufficientDataError(f"{dataset.source} has no {table_name} rows.")
    if season is None:
        return available[-1:]
    requested = parse_seasons(season)
    if available == [None]:
        raise InputError(
            f"{dataset.source} has no season column. Omit --season, or label the file: "
            f"--data {requested[0]}=PATH."
        )
    years = [year for year in available if year is not None]
    selected = [year for year in requested if year in years]
    if not selected or requested[0] < years[0] or requested[-1] > years[-1]:
        raise InputError(
            f"Season {describe_seasons(requested)} is out of range: {dataset.source} covers "
            f"{describe_seasons(years)}"
            + (", with gaps." if years[-1] - years[0] >= len(years) else ".")
        )
    return list(selected)


def filter_leagues(rows: pl.DataFrame, league: Names, *, all_groups: bool = False) -> pl.DataFrame:
    """Keep the stints of `league`. Without it keep the main league group, or `all_groups`."""
    return (
        rows
        if all_groups and not split_names(league)
        else rows.filter(build_league_filter(rows, league))
    )


def build_league_filter(rows: pl.DataFrame, league: Names) -> pl.Expr:
    """Match `league`, which `rows` must have, or else the main league group if they have it."""
    leagues = split_names(league)
    is_major = [name.upper() for name in leagues] == ["MLB"] and "MLB" not in rows["league"]
    if not leagues or is_major:
        has_main_group = (rows["league_group"] == MAIN_GROUP).any()
        return match_leagues(None) if has_main_group else pl.lit(True)
    available = rows["league"].drop_nulls().unique().sort().to_list()
    for name in leagues:
        if name.upper() not in map(str.upper, available):
            advice = f"Choose from: {', '.join(available)}." if available else "Omit --league."
            seasons = describe_seasons(rows["season"].unique().to_list()) or "the data"
            raise InsufficientDataError(f"League {name!r} has no rows in {seasons}. {advice}")
    return match_leagues(leagues)


def load_history(
    data: Data, role: str | None, update: Data, column: ColumnMap, encoding: str | None
) -> Dataset:
    """Return the dataset with its season in progress, if there is one."""
    role = role and check_choice("role", role, ROLES)
    dataset = load_dataset(data, role=role, column=column, encoding=encoding)
    return apply_update(dataset, update, role=role, column=column, encoding=encoding)


def load_lines(
    dataset: Dataset, role: str, seasons: Seasons, league: Names = None, *, all_groups: bool = False
) -> pl.DataFrame:
    """Return player-seasons with their park factor, run environment and every stat."""
    key = None if seasons is None else frozenset(seasons)
    return _load_lines(dataset, role, key, tuple(split_names(league)), all_groups)


# A report or a notebook asks for the same season many times.
@lru_cache(maxsize=8)
def _load_lines(
    dataset: Dataset, role: str, seasons: Seasons, leagues: tuple[str, ...], all_groups: bool
) -> pl.DataFrame:
    stints = filter_leagues(select_stints(dataset, role, seasons), leagues, all_groups=all_groups)
    lines = build_lines(dataset, add_park_factors(dataset, stints), role)
    return add_stats(add_environment(lines, derive_environment(dataset, role, seasons)), role)


def select_role(
    dataset: Dataset,
    role: str,
    seasons: Seasons,
    league: Names,
    player: Names = None,
    position: Names = None,
    team: Names = None,
) -> pl.DataFrame:
    """Return the role's population.

    Pitchers as batters, position players as pitchers and other league groups form populations of
    their own, which are included where `player`, `position` or `team` asks for them.
    """
    lines = load_lines(dataset, role, seasons, league)
    try:
        filter_rows(lines, dataset, team=team)
    except InputError:
        lines = load_lines(dataset, role, seasons, league, all_groups=True)
    population = lines.filter(match_role(role))
    if names := list_names(player):
        every_line = load_lines(dataset, role, seasons, league, all_groups=True)
        player_ids = {find_player(dataset, name, every_line["player_id"]) for name in names}
        if not player_ids <= set(population["player_id"]):
            return every_line
    has_other_role = any(
        (name.upper() == "P") == (role == "batting") for name in split_names(position)
    )
    return lines if has_other_role or population.is_empty() else population


def label_players(seasons: Collection[int | None]) -> pl.Expr:
    """Return a chart label: the name, with the season where there are several."""
    return pl.format("{} {}", "name", "season") if len(seasons) > 1 else pl.col("name")


def describe_leagues(lines: pl.DataFrame) -> str:
    """Return the lines' league codes, such as "AL/NL", or "" if they have none."""
    leagues = filter(None, set(lines["league"].to_list()))
    return "/".join(sorted({code for league in leagues for code in league.split("/")}))
