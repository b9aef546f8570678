"""The positions at which a player may be drafted."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import join_left
from truetalent.data.row_filter import RowFilter
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import split_names
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import select_leagues
from truetalent.value.auction.league_rules import SLOTS

_MINIMUM_GAMES = 20
OUTFIELD = ("LF", "CF", "RF")
# A pitcher is a starter from this share of starts in his games, and a reliever up to the second.
_STARTER_SHARE, _RELIEVER_SHARE = 0.25, 0.5
# Projected PA or outs that make a player draftable in his second role.
_SECOND_ROLE_TIME = 60


def _find_field_positions(dataset: Dataset, season: int | None) -> pl.DataFrame:
    """Return the positions of 20 games in the season before `season`, or in `season` so far."""
    games = {name: pl.col(f"g_{name.lower()}") for name in ("C", "1B", "2B", "3B", "SS", *OUTFIELD)}
    games["OF"] = pl.sum_horizontal(games[name] for name in OUTFIELD)
    rows = dataset.get_table("appearances")
    if season is not None:
        last_season = dataset.season_in_progress or season - 1
        rows = rows.filter(pl.col("season").is_between(season - 1, min(season, last_season)))
    positions = (
        pl.when(count.max() >= _MINIMUM_GAMES).then(pl.lit(name)) for name, count in games.items()
    )
    return (
        rows.group_by("player_id", "season")
        .agg(pl.col("^g_.*$").sum())
        .group_by("player_id")
        .agg(played=pl.concat_list(positions).first().list.drop_nulls())
    )


def _list_pitching_positions() -> pl.Expr:
    share = (pl.col("gs") / pl.col("g")).fill_nan(None)
    return pl.concat_list(
        pl.when((share >= _STARTER_SHARE).fill_null(True)).then(pl.lit("SP")),
        pl.when((share <= _RELIEVER_SHARE).fill_null(True)).then(pl.lit("RP")),
    ).list.drop_nulls()


def add_eligibility(
    dataset: Dataset, projection: Projection, leagues: Sequence[str]
) -> pl.DataFrame:
    """Return the projected lines with `is_candidate` and `positions`, the primary one first.

    The user's `assigned_positions` replace the others.
    """
    lines, is_batting = projection.lines, projection.role == "batting"
    if is_batting:
        lines = join_left(lines, _find_field_positions(dataset, projection.season), ["player_id"])
        primary = pl.col("position").replace("P", None).fill_null("DH")
        positions = pl.concat_list(primary, pl.col("played").fill_null([]))
    else:
        positions = _list_pitching_positions()
    if "assigned_positions" in lines:
        positions = pl.coalesce("assigned_positions", positions)
    time = pl.col("playing_time")
    is_in_role = (pl.col("is_batter") == is_batting) | (time >= _SECOND_ROLE_TIME)
    is_in_league = pl.col("player_id").is_in(select_leagues(lines, leagues)["player_id"].implode())
    return lines.with_columns(
        positions=positions.list.unique(maintain_order=True),
        is_candidate=is_in_role & is_in_league & (time > 0),
    )


def match_slot(slot: str) -> pl.Expr:
    """Match the rows whose `positions` may fill `slot`."""
    return pl.any_horizontal(pl.col("positions").list.contains(name) for name in SLOTS[slot])


def select_priced_rows(dataset: Dataset, rows: pl.DataFrame, row_filter: RowFilter) -> pl.DataFrame:
    """Apply `row_filter`, whose positions are slots that the players may fill."""
    if slots := [name.upper() for name in split_names(row_filter.position)]:
        for slot in set(slots) - SLOTS.keys():
            raise InputError(f"Unknown position {slot!r}. Choose from: {', '.join(SLOTS)}.")
        # Any hitter may fill a DH slot, but few have it as a position.
        is_dh = pl.col("positions").list.contains("DH")
        rows = rows.filter(pl.any_horizontal(is_dh if s == "DH" else match_slot(s) for s in slots))
        if rows.is_empty():
            raise InsufficientDataError("No rows match `position`. Relax or omit it.")
    return replace(row_filter, position=None).select_players(rows, dataset)
