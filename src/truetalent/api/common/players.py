"""One named player's lines, for `simulate`, `compare` and `player`."""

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
from truetalent.api.common.selection import load_lines
from truetalent.errors import InputError, InsufficientDataError, TrueTalentError
from truetalent.lines import add_role_flags, match_role, match_seasons, merge_stints, select_stints
from truetalent.readers.lookup import find_player
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.registry import ROLES, STATS, resolve_stat_name

# Plate appearances or outs that make a second role more than a cameo.
_MINIMUM_ROLE_TIME = 150


def identify_player(dataset: Dataset, name: str, season: SeasonOption) -> str:
    """Return the player's identifier. A given `season` decides between namesakes."""
    if season is None:
        return find_player(dataset, name)
    is_active = match_seasons(parse_seasons(season))
    active = pl.concat(dataset.get_table(role).filter(is_active)["player_id"] for role in ROLES)
    return find_player(dataset, name, active)


def select_career(dataset: Dataset, player_id: str, role: str) -> pl.DataFrame:
    """Return the player's flagged lines in which he had playing time, oldest first."""
    stints = select_stints(dataset, role).filter(pl.col("player_id") == player_id)
    lines = add_role_flags(dataset, merge_stints(stints, role), role)
    return lines.filter(pl.col(PLAYING_TIME[role]) > 0).sort("season")


def list_player_roles(
    dataset: Dataset,
    player_id: str,
    role: str | None,
    stat: str | None,
    season: SeasonOption = None,
) -> list[str]:
    """Return the roles that he really had, the main one first, within what the options allow."""
    roles = [r for r in ROLES if stat is None or resolve_stat_name(stat) in STATS[r]]
    roles = roles if role is None else [check_choice("role", role, ROLES)]
    is_selected = match_seasons(None if season is None else parse_seasons(season))
    times = {}
    for candidate in roles:
        career = select_career(dataset, player_id, candidate).filter(is_selected)
        if career.height:
            time = pl.col(PLAYING_TIME[candidate])
            times[candidate] = career.select(
                (time * match_role(candidate)).sum(), total=time.sum()
            ).row(0)
    if not times:
        years = pl.concat(select_career(dataset, player_id, r)["season"] for r in roles).to_list()
        advice = (
            f"His seasons are {describe_seasons(years)}."
            if any(years)
            else "Check --role and --stat."
        )
        when = "" if season is None else f" in {describe_seasons(parse_seasons(season))}"
        raise InsufficientDataError(f"{player_id} has no {' or '.join(roles)} line{when}. {advice}")
    main, *others = sorted(times, key=times.__getitem__, reverse=True)
    return [
        main,
        *(r for r in others if times[r][0] >= min(_MINIMUM_ROLE_TIME, times[main][0] / 4 + 1)),
    ]


def load_player_season(
    dataset: Dataset, player_id: str, role: str, season: SeasonOption, league: Names
) -> pl.DataFrame:
    """Return the lines of every league in one season of his: `season`, or else his last."""
    seasons = (
        select_career(dataset, player_id, role)["season"].to_list()[-1:]
        if season is None
        else parse_seasons(season)
    )
    if len(seasons) != 1:
        raise InputError(f"This command takes one season; got {describe_seasons(seasons)}.")
    lines = load_lines(dataset, role, seasons, league, all_groups=True)
    if player_id not in lines["player_id"]:
        raise InsufficientDataError(
            f"{player_id} has no {role} line in that league in {describe_seasons(seasons)}."
        )
    return lines


def imply_selection(
    dataset: Dataset,
    role: str | None,
    stat: str | None,
    season: SeasonOption,
    player: Names,
    position: Names,
) -> tuple[str | None, SeasonOption]:
    """Return `role` and `season` or, where they are None, what the row filters imply.

    Named players imply the first one's main role, and the last season that any of them played.
    """
    is_pitching_stat = stat is None or resolve_stat_name(stat) in STATS["pitching"]
    is_pitchers_only = [name.upper() for name in split_names(position)] == ["P"]
    if role is None and is_pitchers_only and is_pitching_stat and dataset.has_table("pitching"):
        role = "pitching"
    if not (names := list_names(player)):
        return role, season
    try:
        player_ids = [identify_player(dataset, name, season) for name in names]
        main_role = list_player_roles(dataset, player_ids[0], role, stat, season)[0]
    except TrueTalentError:
        # The rows may still tell namesakes apart; if not, their filter reports the cause.
        return role, season
    last_seasons = [
        year
        for i in player_ids
        for year in select_career(dataset, i, main_role)["season"].drop_nulls()
    ]
    return main_role, max(last_seasons, default=None) if season is None else season
