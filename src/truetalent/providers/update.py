"""A season in progress, matched to the players of a history."""

from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.player_index import build_player_index
from truetalent.data.team_index import find_teams
from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.matching import infer_season, link_rows
from truetalent.providers.parsing.source_table import abbreviate_list
from truetalent.providers.sources import Data, load_dataset
from truetalent.roles import COUNTS


def _list_team_codes(history: Dataset, rows: pl.DataFrame, season: int) -> pl.Expr:
    """Return the update's `team` as the history's code, where a code or name identifies it."""
    latest = history.get_table("teams").filter(pl.col("season") <= season)["season"].max()
    codes = {}
    for label in rows["team"].drop_nulls().unique():
        matches = find_teams(history, label).filter(pl.col("season").eq_missing(latest))
        codes[label] = matches["team"][0] if matches.height == 1 else label
    return pl.col("team").replace(codes)


def _list_names(rows: pl.DataFrame) -> str:
    return abbreviate_list(rows.unique("player_id")["_name"].sort(), 40)


def _describe_newcomers(rows: pl.DataFrame, role: str, source: str) -> list[str]:
    rows = rows.filter(pl.col("_match").is_null())
    return [
        f"{label} {role} rows of {source}, treated as new players: {_list_names(group)}.{advice}"
        for label, group, advice in (
            ("Unmatched", rows.filter(_is_ambiguous=False), ""),
            ("Ambiguous", rows.filter(_is_ambiguous=True), " Add an Age or ID column."),
        )
        if group.height
    ]


def _link_tables(
    history: Dataset, update: Dataset, season: int
) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """Return the update's batting and pitching rows under the history's identifiers, and notes."""
    implied_season = infer_season(update, history) or season
    tables, notes = {}, []
    if implied_season != season:
        advice = f'write `update="{implied_season}={update.source}"`'
        notes.append(
            f"{update.source} is read as {season}, but its ages are those of {implied_season}. "
            f"If it holds {implied_season}, "
            f"{'correct its season' if any(update.list_seasons()) else advice}."
        )
    # A newcomer's identifier must not be that of someone in the history.
    is_taken = pl.col("player_id").is_in(build_player_index(history)["player_id"].implode())
    new_id = pl.when(is_taken).then("new-" + pl.col("player_id")).otherwise("player_id")
    for role in filter(update.has_table, COUNTS):
        rows = update.get_table(role).with_columns(season=pl.lit(season, pl.Int64))
        rows = rows.with_columns(_list_team_codes(history, rows, implied_season))
        rows = link_rows(rows, update, history, role=role, season=implied_season)
        notes += _describe_newcomers(rows, role, update.source)
        tables[role] = rows.with_columns(player_id=pl.coalesce("_match", new_id)).drop("^_.*$")
    return tables, notes


def _find_season(history: Dataset, update: Dataset) -> int:
    known, given = (list(filter(None, data.list_seasons())) for data in (history, update))
    if not known:
        raise InputError(f'`update` needs seasons in {history.source}: `data="2024=PATH"`.')
    if len(given) > 1 or (given and given[0] <= known[0]):
        raise InputError(
            f"`update` takes one season after {known[0]}; "
            f"{update.source} has {', '.join(map(str, given))}."
        )
    return given[0] if given else known[-1] + 1


def _load_table(
    history: Dataset, table_name: str, season: int, rows: pl.DataFrame | None
) -> pl.DataFrame:
    table = history.get_table(table_name)
    if "season" in table.columns:
        table = table.filter(pl.col("season") < season)
    return table if rows is None else pl.concat([table, rows], how="diagonal_relaxed")


def apply_update(
    dataset: Dataset,
    update: Data,
    *,
    role: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Dataset:
    """Return `dataset` with `update` as its last season, replacing that season and later ones.

    An update without a season is the one after the dataset's last.
    """
    if update is None:
        return dataset
    partial_season = load_dataset(update, role=role, column=column, encoding=encoding)
    season = _find_season(dataset, partial_season)
    added, notes = _link_tables(dataset, partial_season, season)
    if not added:
        raise InputError(
            f"`update` needs batting or pitching lines; {partial_season.source} has none."
        )
    return replace(
        dataset,
        loaders={
            name: partial(_load_table, dataset, name, season, added.get(name))
            for name in (*dataset.loaders, *added)
        },
        paths=dataset.paths + partial_season.paths,
        reading_log=dataset.reading_log + partial_season.reading_log,
        notes=(*dataset.notes, *partial_season.notes, *notes),
        season_in_progress=season,
    )
