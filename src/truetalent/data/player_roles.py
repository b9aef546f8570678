"""One named player's identifier, seasons and roles."""

from collections.abc import Sequence

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import build_lines, match_seasons, select_stints
from truetalent.data.player_index import find_player
from truetalent.errors import InsufficientDataError
from truetalent.options import SeasonOption, describe_seasons, parse_seasons
from truetalent.roles import PLAYING_TIME, ROLES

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
    """Return the player's lines in which he had playing time, oldest first."""
    stints = select_stints(dataset, role).filter(player_id=player_id)
    return build_lines(dataset, stints, role).filter(pl.col(PLAYING_TIME[role]) > 0).sort("season")


def list_player_roles(
    dataset: Dataset, player_id: str, roles: Sequence[str], season: SeasonOption = None
) -> list[str]:
    """Return those of `roles` that he really had in `season`, the main one first."""
    is_selected = match_seasons(None if season is None else parse_seasons(season))
    times = {}
    for candidate in roles:
        career = select_career(dataset, player_id, candidate).filter(is_selected)
        if career.height:
            time = pl.col(PLAYING_TIME[candidate])
            times[candidate] = career.select(
                (time * pl.col("is_in_role")).sum(), total=time.sum()
            ).row(0)
    if not times:
        years = pl.concat(select_career(dataset, player_id, r)["season"] for r in roles).to_list()
        advice = (
            f"His seasons are {describe_seasons(years)}."
            if any(years)
            else "Check `role` and `stat`."
        )
        when = "" if season is None else f" in {describe_seasons(parse_seasons(season))}"
        raise InsufficientDataError(f"{player_id} has no {' or '.join(roles)} line{when}. {advice}")
    main, *others = sorted(times, key=times.__getitem__, reverse=True)
    return [
        main,
        *(r for r in others if times[r][0] >= min(_MINIMUM_ROLE_TIME, times[main][0] / 4 + 1)),
    ]
