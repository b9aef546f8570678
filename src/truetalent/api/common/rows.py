"""Selection and order of the rows to show, which never change an estimate."""

from collections.abc import Sequence

import polars as pl

from truetalent.api.common.options import (
    Names,
    check_choice,
    describe_seasons,
    list_names,
    split_names,
)
from truetalent.errors import InputError, InsufficientDataError
from truetalent.readers.lookup import find_player
from truetalent.schema import FIELD_POSITIONS, Dataset
from truetalent.stats.registry import STATS, resolve_stat_name

_POSITION_GROUPS = {
    **{position: (position,) for position in (*FIELD_POSITIONS, "P")},
    "OF": ("LF", "CF", "RF", "OF"),
    "IF": ("1B", "2B", "3B", "SS", "IF"),
}


def _match_team(rows: pl.DataFrame, dataset: Dataset, team: str) -> pl.Expr:
    """Match a team's code, Baseball-Reference code or name, in any of a line's stints."""
    query = team.lower()
    codes = pl.col("team").str.to_lowercase()
    teams = dataset.get_table("teams").filter(
        (pl.col("bbref_team").str.to_lowercase() == query)
        | (pl.col("name").str.to_lowercase() == query)
        | pl.col("name").str.to_lowercase().str.ends_with(f" {query}")
    )
    matches = [(codes == query) | codes.str.split("/").list.contains(query)]
    for code, seasons in teams.group_by("team").agg("season").iter_rows():
        # A projection carries the team of the season before.
        is_active = (
            pl.col("season").is_between(min(seasons), max(seasons) + 1)
            if None not in seasons
            else True
        )
        matches.append(pl.col("team").str.split("/").list.contains(code) & is_active)
    match = pl.any_horizontal(matches)
    if rows.filter(match).is_empty():
        names = (
            rows["team"].drop_nulls().str.split("/").explode(empty_as_null=False).unique().sort()
        )
        advice = (
            f"Choose from: {', '.join(names.head(40))}." if len(names) else "The data has no teams."
        )
        raise InputError(f"No rows for team {team!r}. {advice}")
    return match


def _match_position(position: str) -> pl.Expr:
    if position.upper() not in _POSITION_GROUPS:
        raise InputError(
            f"Unknown position {position!r}. Choose from: {', '.join(_POSITION_GROUPS)}."
        )
    return pl.col("position").is_in(_POSITION_GROUPS[position.upper()])


def filter_rows(
    rows: pl.DataFrame,
    dataset: Dataset,
    *,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: float | None = None,
    trials: str | pl.Expr = "trials",
) -> pl.DataFrame:
    """Keep the rows to show. `trials` is the column that `min_trials` applies to."""
    conditions = {}
    if teams := split_names(team):
        conditions["team"] = pl.any_horizontal(_match_team(rows, dataset, name) for name in teams)
    if positions := split_names(position):
        conditions["position"] = pl.any_horizontal(map(_match_position, positions))
    if min_trials is not None:
        conditions["min-trials"] = (
            pl.col(trials) if isinstance(trials, str) else trials
        ) >= min_trials
    for option, condition in conditions.items():
        if (rows := rows.filter(condition)).is_empty():
            raise InsufficientDataError(f"No rows match --{option}. Relax or omit that option.")
    if names := list_names(player):
        present = set(rows["player_id"])
        player_ids = [find_player(dataset, name, present) for name in names]
        for name, player_id in zip(names, player_ids, strict=True):
            if player_id not in present:
                seasons = describe_seasons(rows["season"].unique().to_list())
                raise InsufficientDataError(
                    f"{name} has no row among those selected{seasons and ' for ' + seasons}. "
                    "Check --season, --role and --league."
                )
        rows = rows.filter(pl.col("player_id").is_in(player_ids))
    return rows


def sort_rows(
    rows: pl.DataFrame,
    sort: str | None,
    default: str,
    ascending_columns: Sequence[str] = (),
) -> pl.DataFrame:
    """Sort best first by `sort` or `default`; a ":asc" or ":desc" suffix sets the direction.

    Numbers descend, except in `ascending_columns`, where lower is better. Text and seasons ascend.
    """
    name, _, direction = (sort or default).partition(":")
    if name not in rows.columns:
        try:
            name = resolve_stat_name(name)
        except InputError:
            name = name.lower()
    if name not in rows.columns:
        raise InputError(f"Unknown sort column {sort!r}. Choose from: {', '.join(rows.columns)}.")
    is_descending = rows.schema[name].is_numeric() and name not in (*ascending_columns, "season")
    if direction:
        is_descending = check_choice("sort direction", direction, ("asc", "desc")) == "desc"
    keys = [key for key in ("season", "player_id", "team") if key in rows.columns and key != name]
    descending = [is_descending, *[False] * len(keys)]
    return rows.sort(name, *keys, descending=descending, nulls_last=True, maintain_order=True)


def list_lower_is_better(role: str) -> list[str]:
    """Return the role's stats that sort in ascending order."""
    return [stat.name for stat in STATS[role].values() if not stat.higher_is_better]
