"""Retrosheet's box scores (retrosheet.org/boxfile.txt) as one row per player or team and game."""

import polars as pl

from truetalent.data.schema import FIELD_POSITIONS
from truetalent.providers.downloads.records import (
    GAME_SIDE,
    read_games,
    read_records,
    select_records,
)

_BATTING = "retro_id side slot _ ab r h doubles triples hr rbi sh sf hbp bb ibb so sb cs gidp"
_PITCHING = "retro_id side sequence outs _ bf h _ _ hr r er bb ibb so hbp _ _ sh sf"
_FIELDING = "retro_id side _ position outs po a e dp _ pb"
_POSITIONS = dict(enumerate(("P", *FIELD_POSITIONS), start=1))
_PLAYER_GAME = [*GAME_SIDE, "retro_id"]


def _read_starts(records: pl.DataFrame) -> pl.DataFrame:
    starts = select_records(records, "start,", "retro_id _ side slot position")
    return starts.with_columns(pl.col("position").replace_strict(_POSITIONS, default=None), gs=1)


def _read_pitching(records: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    sequence, player = pl.col("sequence"), pl.col("retro_id")
    flags = {
        "gs": sequence == 1,
        "gf": (sequence > 1) & (sequence == sequence.max().over(GAME_SIDE)),
        "w": player.eq_missing(pl.col("wp")),
        "l": player.eq_missing(pl.col("lp")),
        "sv": player.eq_missing(pl.col("save")),
    }
    return (
        select_records(records, "stat,pline,", _PITCHING)
        .join(games.select(*GAME_SIDE, "wp", "lp", "save"), on=GAME_SIDE)
        .with_columns(**{name: flag.cast(pl.Int64) for name, flag in flags.items()})
        .drop("sequence", "wp", "lp", "save")
    )


def _read_fielding(records: pl.DataFrame, starts: pl.DataFrame) -> pl.DataFrame:
    keys = [*_PLAYER_GAME, "position"]
    fielding = (
        select_records(records, "stat,dline,", _FIELDING)
        .with_columns(pl.col("position").replace_strict(_POSITIONS, default=None))
        .group_by(keys)
        .sum()
        .join(starts.drop("slot"), on=keys, how="left")
    )
    for name in ("sb", "cs"):
        attempts = select_records(records, f"event,{name}line,", "side _ _ retro_id")
        catchers = attempts.with_columns(side=1 - pl.col("side"), position=pl.lit("C"))
        fielding = fielding.join(catchers.group_by(keys).len(name), on=keys, how="left")
    catching = pl.col("pb", "sb", "cs").fill_null(0).cast(pl.Int64)
    return fielding.with_columns(pl.col("gs").fill_null(0), pl.when(position="C").then(catching))


def _list_appearances(
    batting: pl.DataFrame, fielding: pl.DataFrame, starts: pl.DataFrame
) -> pl.DataFrame:
    """Return the players of each game, with a flag for each of their positions."""
    hitter_starts = starts.filter(position="DH")
    # A substitute in the designated hitter's slot takes that position, unless he plays the field.
    substitutes = batting.join(hitter_starts, on=[*GAME_SIDE, "slot"], how="semi").join(
        fielding, on=_PLAYER_GAME, how="anti"
    )
    parts = (batting, fielding.drop("gs"), starts, substitutes.with_columns(position=pl.lit("DH")))
    flags = {f"g_{name.lower()}": pl.col("position") == name for name in FIELD_POSITIONS}
    flags["g_of"] = pl.col("position").is_in(["LF", "CF", "RF"])
    return (
        pl.concat(parts, how="diagonal_relaxed")
        .select(*_PLAYER_GAME, "gs", **flags)
        .group_by(_PLAYER_GAME)
        .agg(pl.all().max().fill_null(0).cast(pl.Int64))
    )


def _score_games(batting: pl.DataFrame) -> pl.DataFrame:
    runs, allowed = pl.col("runs"), pl.col("runs_allowed")
    is_win, is_loss, is_home = runs > allowed, runs < allowed, pl.col("side") == 1
    flags = {
        "wins": is_win,
        "losses": is_loss,
        "home_wins": is_win & is_home,
        "home_losses": is_loss & is_home,
        "road_wins": is_win & ~is_home,
        "road_losses": is_loss & ~is_home,
    }
    return (
        batting.group_by(GAME_SIDE)
        .agg(runs=pl.sum("r"))
        .with_columns(runs_allowed=runs.sum().over("game_id") - runs)
        .with_columns(**{name: flag.cast(pl.Int64) for name, flag in flags.items()})
    )


def parse_box_scores(content: bytes) -> dict[str, pl.DataFrame]:
    """Return the tables batting, pitching, fielding, appearances and teams, with rows by game.

    Each has `game_id`, `date`, `season`, `site`, `side`, Retrosheet's `team` code, `g` (1) and the
    schema's counts. Players are identified by `retro_id`.
    """
    records = read_records(content)
    games, starts = read_games(records), _read_starts(records)
    batting = select_records(records, "stat,bline,", _BATTING)
    fielding = _read_fielding(records, starts)
    plate_appearances = pl.sum_horizontal("ab", "bb", "hbp", "sh", "sf")
    tables = {
        # A player who both pitches and bats in the lineup may have two records.
        "batting": batting.drop("slot")
        .group_by(_PLAYER_GAME)
        .sum()
        .with_columns(pa=plate_appearances),
        "pitching": _read_pitching(records, games),
        "fielding": fielding,
        "appearances": _list_appearances(batting, fielding, starts),
        "teams": _score_games(batting),
    }
    games = games.drop("wp", "lp", "save").with_columns(g=pl.lit(1, pl.Int64))
    return {
        name: games.join(table, on=GAME_SIDE, maintain_order="left")
        for name, table in tables.items()
    }
