"""The dataset and the population that a command's options select."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from truetalent.data.dataset import Dataset
from truetalent.data.player_roles import identify_player, list_player_roles, select_career
from truetalent.data.population import Population
from truetalent.data.row_filter import RowFilter
from truetalent.errors import InputError, InsufficientDataError, TrueTalentError
from truetalent.options import (
    Names,
    SeasonOption,
    check_choice,
    describe_seasons,
    list_names,
    parse_seasons,
    refuse_options,
    split_names,
)
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.major_leaguers import Recognition
from truetalent.providers.rate_only_lines import approximate_counts
from truetalent.providers.sources import Data, load_dataset
from truetalent.providers.update import apply_update
from truetalent.roles import PLAYING_TIME, ROLES
from truetalent.stats.career_lines import CAREER_KEYS, combine_seasons
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.stats.registry import STATS
from truetalent.stats.support import StatOption, list_stat_names
from truetalent.talent.partial_files import embed_lines


def load_history(
    data: Data,
    role: str | None,
    update: Data,
    column: ColumnMap,
    encoding: str | None,
    *,
    has_other_files: bool = False,
    estimated: StatOption | Literal[False] = False,
) -> Dataset:
    """Return the dataset with its season in progress, if there is one.

    A file that gives the `estimated` stats only as rates gets counts that approximate them.
    """
    if data is None and update is None and not has_other_files:
        refuse_options("to the built-in database", column=column, encoding=encoding)
    role = role and check_choice("role", role, ROLES)
    dataset = load_dataset(data, role=role, column=column, encoding=encoding)
    if estimated is not False:
        dataset = approximate_counts(dataset, list_stat_names(estimated))
    return apply_update(dataset, update, role=role, column=column, encoding=encoding)


def list_roles(role: str | None, stat: StatOption) -> list[str]:
    """Return `role` or, without it, the roles that have every `stat`."""
    if role is not None:
        return [check_choice("role", role, ROLES)]
    names = set(list_stat_names(stat))
    if not (roles := [name for name in ROLES if names <= STATS[name].keys()]):
        raise InputError(f"No role has all of {', '.join(sorted(names))}. Give one role's `stat`.")
    return roles


def resolve_role(dataset: Dataset, roles: Sequence[str]) -> str:
    """Return the first of `roles` that the update, or else the data, has."""
    if (season := dataset.season_in_progress) is not None:
        roles = sorted(roles, key=lambda role: season not in dataset.list_seasons(role))
    for role in filter(dataset.has_table, roles):
        return role
    advice = (
        "Standings are for `estimate_team_talent()`"
        if dataset.has_table("teams")
        else "Check `role` and `stat`"
    )
    raise InsufficientDataError(f"{dataset.source} has no {' or '.join(roles)} lines. {advice}.")


def resolve_seasons(
    dataset: Dataset, season: SeasonOption, *table_names: str
) -> tuple[int | None, ...]:
    """Return the tables' seasons that `season` selects, by default the latest."""
    available = tuple(dataset.list_seasons(*table_names))
    if not available:
        raise InsufficientDataError(f"{dataset.source} has no {' or '.join(table_names)} rows.")
    if season is None:
        return available[-1:]
    requested = parse_seasons(season)
    if available == (None,):
        raise InputError(
            f"{dataset.source} has no season column. Omit `season`, or label the file: "
            f'`data="{requested[0]}=PATH"`.'
        )
    years = [year for year in available if year is not None]
    selected = [year for year in requested if year in years]
    if not selected or requested[0] < years[0] or requested[-1] > years[-1]:
        raise InputError(
            f"Season {describe_seasons(requested)} is out of range: {dataset.source} covers "
            f"{describe_seasons(years)}"
            + (", with gaps." if years[-1] - years[0] >= len(years) else ".")
        )
    return tuple(selected)


def imply_selection(
    dataset: Dataset, roles: Sequence[str], season: SeasonOption, row_filter: RowFilter
) -> tuple[Sequence[str], SeasonOption]:
    """Narrow `roles` to the filter's, and default `season` to the last of its players."""
    is_pitchers_only = [name.upper() for name in split_names(row_filter.position)] == ["P"]
    if is_pitchers_only and "pitching" in roles and dataset.has_table("pitching"):
        roles = ["pitching"]
    if not (names := list_names(row_filter.player)):
        return roles, season
    try:
        player_ids = [identify_player(dataset, name, season) for name in names]
        role = list_player_roles(dataset, player_ids[0], roles, season)[0]
    except TrueTalentError:
        # The rows may still tell namesakes apart; if not, their filter reports the cause.
        return roles, season
    years = (year for i in player_ids for year in select_career(dataset, i, role)["season"] if year)
    return [role], max(years, default=None) if season is None else season


def select_lines(
    dataset: Dataset,
    roles: Sequence[str],
    season: SeasonOption,
    league: Names,
    min_trials: int | None = None,
    row_filter: RowFilter | None = None,
) -> PlayerSeasons:
    """Return the lines of every population. `row_filter` only implies an omitted role or season."""
    roles, season = imply_selection(dataset, roles, season, row_filter or RowFilter())
    role = resolve_role(dataset, roles)
    seasons = resolve_seasons(dataset, season, role)
    return build_player_seasons(
        dataset, Population(role, seasons, tuple(split_names(league)), min_trials)
    )


def list_career_seasons(dataset: Dataset, roles: Sequence[str]) -> SeasonOption:
    """Return the `season` of a career or peak for which none is given: all of them."""
    return [year for year in dataset.list_seasons(resolve_role(dataset, roles)) if year] or None


def select_shown(
    lines: PlayerSeasons,
    row_filter: RowFilter,
    recognition: Recognition | None = None,
    *,
    is_career: bool = False,
) -> tuple[PlayerSeasons, PlayerSeasons]:
    """Return the whole populations that the filter selects lines from, and those lines.

    With `is_career`, the filter selects whole careers. With `recognition`, the populations are
    those of the league that the lines are part of.
    """
    lines, own = embed_lines(lines, recognition)
    rows = combine_seasons(own, lines.role) if is_career else own
    shown = row_filter.select_default_rows(rows, lines.dataset)
    if is_career:
        shown = own.join(shown, on=CAREER_KEYS, how="semi", maintain_order="left")
    return lines.select_peers(shown), replace(lines, frame=shown)


def select_player_line(
    lines: PlayerSeasons, player_id: str, recognition: Recognition | None = None
) -> tuple[PlayerSeasons, PlayerSeasons]:
    """Return the population of a player's main line in one season, and that line."""
    lines, shown = select_shown(lines, RowFilter(player=player_id), recognition)
    own = shown.frame.sort(PLAYING_TIME[lines.role], descending=True, maintain_order=True).head(1)
    return lines.select_peers(own), replace(lines, frame=own)
