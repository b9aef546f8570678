"""A file of some major-leaguers, whose talent is estimated within their whole league."""

from dataclasses import replace

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.league_coverage import find_partial_seasons
from truetalent.data.schema import PLAYER_SEASON
from truetalent.providers.major_leaguers import Recognition, recognize_major_leaguers
from truetalent.roles import ROLES
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons

# Pitchers show as at least this many lines of this many games with fewer plate appearances.
_PITCHER_COUNT, _PITCHER_GAMES = 20, 20


def has_unmarked_pitchers(dataset: Dataset) -> bool:
    """Return whether pitchers seem to be among the batters, with nothing to tell them apart."""
    batting = dataset.get_table("batting")
    if dataset.has_table("pitching") or batting["position"].count():
        return False
    is_pitcher = (batting["g"] >= _PITCHER_GAMES) & (batting["pa"] < batting["g"])
    return is_pitcher.sum() >= _PITCHER_COUNT


def recognize_partial_file(dataset: Dataset) -> Recognition | None:
    """Return the recognition of a file of major-leaguers that cannot be its own population."""
    if dataset.is_builtin:
        return None
    is_partial = any(find_partial_seasons(dataset, role) for role in ROLES)
    if not (is_partial or has_unmarked_pitchers(dataset)):
        return None
    if (recognition := recognize_major_leaguers(dataset)) is None:
        return None
    return replace(recognition, combined=replace(recognition.combined, source="the major leagues"))


def embed_lines(
    lines: PlayerSeasons, recognition: Recognition | None
) -> tuple[PlayerSeasons, pl.DataFrame]:
    """Return the lines of the whole league, and among them those of `lines`."""
    if recognition is None:
        return lines, lines.frame
    league = build_player_seasons(recognition.combined, lines.population)
    return league, league.frame.join(
        lines.frame, on=PLAYER_SEASON, how="semi", maintain_order="left"
    )
