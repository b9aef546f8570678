"""The result of `download`."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import polars as pl

from truetalent.options import describe_seasons
from truetalent.presentation.charts.canvas import Canvas
from truetalent.presentation.result import Result
from truetalent.presentation.text_table import Column
from truetalent.providers.downloads.extension import NOTICES
from truetalent.providers.downloads.register import REGISTER_PATHS
from truetalent.providers.downloads.store import BOX_SCORES, PLAYS, REGISTER, Store

_SCHEMA = {"content": pl.String, "season": pl.Int64, "player_count": pl.Int64, "status": pl.String}
_COLUMNS = (
    Column("content", "Content"),
    Column("season", "Season", "integer"),
    Column("player_count", "Players", "integer"),
    Column("status", "Status"),
)
_STATUSES = {True: "downloaded", False: "unchanged"}


def _draw_players(canvas: Canvas, rows: pl.DataFrame) -> None:
    axes, plays = canvas.add_axes(), rows.filter(content=PLAYS)
    axes.bar(plays["season"].cast(pl.String), plays["player_count"])
    axes.tick_params(axis="x", rotation=90)
    axes.set_ylabel("Players")
    canvas.add_titles("Downloaded seasons", "Batters and pitchers with play-by-play counts")


def present_download(
    path: Path, store: Store, changed_parts: Collection[str], requested: Collection[int]
) -> Result:
    """Return a row for each stored season and for the register, with the sources' notices."""
    records = []
    for kind, names in ((PLAYS, ("batting_plays", "pitching_plays")), (BOX_SCORES, ("batting",))):
        if seasons := store.list_seasons(kind):
            players = pl.concat(store.get_table(n).select("season", "retro_id") for n in names)
            counts = dict(players.unique().group_by("season").len().rows())
            records += [
                (kind, season, counts.get(season), _STATUSES[f"{kind} {season}" in changed_parts])
                for season in seasons
            ]
    is_changed = any(part in changed_parts for part in REGISTER_PATHS)
    rows = pl.DataFrame(
        [*records, (REGISTER, None, store.get_table(REGISTER).height, _STATUSES[is_changed])],
        _SCHEMA,
        orient="row",
    )
    missing = describe_seasons({*requested} - {*rows["season"]})
    return Result(
        frame=rows,
        title=f"Downloads in {path.parent}",
        columns=_COLUMNS,
        chart=partial(_draw_players, rows=rows),
        notes=(missing and f"Retrosheet has not released {missing}.", *NOTICES),
        input_paths=(path,),
        default_top=rows.height,
    )


def present_removal(path: Path, *, was_present: bool) -> Result:
    """Return a result without rows."""
    rows = pl.DataFrame(schema=_SCHEMA)
    return Result(
        frame=rows,
        title=f"{'Removed the' if was_present else 'There are no'} downloads in {path.parent}.",
        columns=(),
        chart=partial(_draw_players, rows=rows),
    )
