"""An update's rows under the identifiers, teams and positions of a history."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import build_lines, join_left, select_stints
from truetalent.data.player_index import build_player_index
from truetalent.data.row_filter import POSITION_GROUPS
from truetalent.data.team_index import find_teams
from truetalent.providers.matching import infer_season, link_rows
from truetalent.providers.parsing.source_table import abbreviate_list
from truetalent.roles import ROLES

_CARRIED_SEASON_COUNT = 6


class LinkedUpdate(NamedTuple):
    """The update's `tables` by name, and `Dataset`'s `notes` and `player_notes` on them."""

    tables: dict[str, pl.DataFrame]
    notes: list[str]
    player_notes: dict[str, dict[str, str]]


def _convert_teams(history: Dataset, rows: pl.DataFrame, season: int) -> pl.DataFrame:
    """Give `rows` the history's team code and league, where a code or name identifies the team."""
    latest = history.get_table("teams").filter(pl.col("season") <= season)["season"].max()
    codes, leagues = {}, {}
    for label in rows["team"].drop_nulls().unique():
        matches = find_teams(history, label).filter(pl.col("season").eq_missing(latest))
        if matches.height == 1:
            codes[label], leagues[label] = matches.select("team", "league").row(0)
    team = pl.col("team")
    league = team.replace_strict(leagues, default=None, return_dtype=pl.String)
    return rows.with_columns(team.replace(codes), league=pl.coalesce(league, "league"))


def _summarize_players(
    history: Dataset, roles: Sequence[str], season: int, *, is_finished: bool
) -> pl.DataFrame:
    """Return each recent player's last team, league and position, and his `_birth_season`."""
    seasons = range(season - _CARRIED_SEASON_COUNT, season + 1)
    lines = pl.concat(
        build_lines(history, select_stints(history, role, seasons), role).select(
            "player_id", "season", "team", "league", "position"
        )
        for role in sorted(ROLES, key=roles.__contains__)
    )
    # Of a season that is replayed in part, only who its new pitchers are is kept.
    is_known = (pl.col("season") < season) | is_finished
    is_new_pitcher = (pl.col("position") == "P") & (pl.min("season").over("player_id") == season)
    latest = (
        lines.filter(is_known | is_new_pitcher)
        .with_columns(pl.when(is_known).then(pl.col("team", "league")))
        .sort("season", maintain_order=True)
        .group_by("player_id")
        .agg(pl.col("team", "league", "position").last(ignore_nulls=True))
        .with_columns(pl.col("team", "league").str.extract("([^/]*)$"))
    )
    births = build_player_index(history).select("player_id", "birth_season")
    return join_left(births, latest, ["player_id"]).select(
        "player_id", pl.exclude("player_id").name.prefix("_")
    )


def _carry_identity(rows: pl.DataFrame, players: pl.DataFrame, season: int) -> pl.DataFrame:
    """Fill what `rows` lack from `players`. A group such as OF yields to a position in it."""
    is_in_group = pl.any_horizontal(
        (pl.col("position") == group) & pl.col("_position").is_in(positions)
        for group, positions in POSITION_GROUPS.items()
    )
    has_last_team = pl.col("team").is_null() | (pl.col("team") == pl.col("_team"))
    return join_left(rows, players, ["player_id"]).with_columns(
        team=pl.coalesce("team", "_team"),
        league=pl.coalesce("league", pl.when(has_last_team).then("_league")),
        position=pl.coalesce(pl.when(is_in_group).then("_position"), "position", "_position"),
        age=pl.coalesce(season - pl.col("_birth_season"), "age"),
    )


def _describe_matches(rows: pl.DataFrame, role: str, source: str) -> dict[str, dict[str, str]]:
    """Return each note on doubtful `rows`, with its wording for each player that it concerns."""
    notes, advice = {}, " Add an Age or ID column."
    is_unmatched, is_ambiguous = pl.col("_match").is_null(), pl.col("_is_ambiguous")
    for condition, label, outcome, suffix in (
        (is_unmatched & ~is_ambiguous, "Unmatched", "treated as new players", ""),
        (is_ambiguous, "Ambiguous", "treated as new players", advice),
        (
            pl.col("_has_other_team"),
            "Ambiguous",
            "matched by name although the team differs",
            advice,
        ),
    ):
        players = rows.filter(condition).sort("_name").unique("player_id", maintain_order=True)
        prefix = f"{label} {role} rows of {source}, {outcome}"
        notes[f"{prefix}: {abbreviate_list(players['_name'], 40)}.{suffix}"] = {
            concerned: f"{prefix}: {name}.{suffix}"
            for player_id, name, others in players.select(
                "player_id", "_name", "_candidates"
            ).rows()
            for concerned in (player_id, *(others or ()))
        }
    return {note: wordings for note, wordings in notes.items() if wordings}


def _describe_season(history: Dataset, update: Dataset, season: int) -> list[str]:
    if (implied_season := infer_season(update, history) or season) == season:
        return []
    advice = f'write `update="{implied_season}={update.source}"`'
    return [
        f"{update.source} is read as {season}, but its ages are those of {implied_season}. "
        f"If it holds {implied_season}, "
        f"{'correct its season' if any(update.list_seasons()) else advice}."
    ]


def link_update(
    history: Dataset, update: Dataset, season: int, roles: Sequence[str], *, is_finished: bool
) -> LinkedUpdate:
    """Return the rows of `roles` in `season`, and the newcomers' rows of "people"."""
    is_labelled = any(update.list_seasons())
    matched_season = season if is_labelled else infer_season(update, history) or season
    players = _summarize_players(history, roles, season, is_finished=is_finished)
    # A newcomer's identifier must not be that of someone in the history.
    taken = pl.concat([players["player_id"], history.get_table("people")["player_id"]])
    is_taken = pl.col("player_id").is_in(taken.implode())
    new_id = pl.when(is_taken).then("new-" + pl.col("player_id")).otherwise("player_id")
    tables, newcomers = {}, []
    player_notes: dict[str, dict[str, str]] = {}
    for role in roles:
        rows = update.get_table(role).with_columns(season=pl.lit(season, pl.Int64))
        rows = _convert_teams(history, rows, matched_season)
        rows = link_rows(rows, update, history, role=role, season=matched_season)
        newcomers.append(rows.filter(pl.col("_match").is_null())["player_id"])
        rows = rows.with_columns(player_id=pl.coalesce("_match", new_id))
        player_notes |= _describe_matches(rows, role, update.source)
        tables[role] = _carry_identity(rows, players, season).drop("^_.*$")
    people = update.get_table("people").filter(
        pl.col("player_id").is_in(pl.concat(newcomers).implode())
    )
    if people.height:
        tables["people"] = people.with_columns(player_id=new_id)
    notes = [*_describe_season(history, update, season), *player_notes]
    return LinkedUpdate(tables, notes, player_notes)
