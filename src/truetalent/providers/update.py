"""A season in progress, added to a history."""

from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.season_completion import complete_season
from truetalent.providers.sources import Data, load_dataset
from truetalent.providers.unrecorded_counts import check_rates
from truetalent.providers.update_identity import link_update
from truetalent.roles import COUNTS, PLAY_COUNTS

_REFERENCE_SEASON_COUNT = 3
_TIME_COUNTS = {"batting": ("pa", "ab"), "pitching": ("outs", "bf")}
# An update with this share of a whole season's playing time is a finished season.
_FINISHED_SHARE = 0.985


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


def _is_finished(history: Dataset, rows: pl.DataFrame, role: str, season: int) -> bool:
    """Return whether `rows` have the playing time of `season`, or of the longest recent one."""
    totals = history.get_table(role).group_by("season").agg(pl.sum(*_TIME_COUNTS[role]))
    first_season = season if season in totals["season"] else season - _REFERENCE_SEASON_COUNT
    whole = totals.filter(pl.col("season").is_between(first_season, season)).max()
    return any(
        0 < _FINISHED_SHARE * (whole[name][0] or 0) <= float(rows[name].sum())
        for name in _TIME_COUNTS[role]
    )


def _restore_stints(history: Dataset, rows: pl.DataFrame, role: str, season: int) -> pl.DataFrame:
    """Replace a player's rows with the history's stints of `season`, if they have equal totals."""
    stints = history.get_table(role).filter(season=season)
    names = [name for name in COUNTS[role] if name not in PLAY_COUNTS]
    given, known = (frame.group_by("player_id").agg(pl.sum(*names)) for frame in (rows, stints))
    equal = given.join(known, on=given.columns, how="semi")["player_id"]
    if any(stints[name].count() and not rows[name].count() for name in names):
        return rows
    is_equal = pl.col("player_id").is_in(equal.implode())
    return pl.concat([stints.filter(is_equal), rows.filter(~is_equal)], how="diagonal_relaxed")


def _load_table(
    history: Dataset, table_name: str, last_season: int, rows: pl.DataFrame | None
) -> pl.DataFrame:
    table = history.get_table(table_name)
    if "season" in table.columns:
        table = table.filter(pl.col("season") <= last_season)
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

    An update without a season is the one after the dataset's last. It is in progress unless it has
    a whole season's playing time.
    """
    if update is None:
        return dataset
    source = load_dataset(update, role=role, column=column, encoding=encoding)
    season = _find_season(dataset, source)
    if not (roles := [name for name in COUNTS if source.get_table(name).height]):
        raise InputError(f"`update` needs batting or pitching lines; {source.source} has none.")
    for name in roles:
        check_rates(source.get_table(name), name, source.source)
    is_finished = all(_is_finished(dataset, source.get_table(r), r, season) for r in roles)
    linked = link_update(dataset, source, season, roles, is_finished=is_finished)
    added = linked.tables
    if is_finished:
        added |= {name: _restore_stints(dataset, added[name], name, season) for name in roles}
    # The other tables of a finished season, such as fielding, hold nothing later than the update.
    loaders = {
        name: partial(
            _load_table,
            dataset,
            name,
            season if is_finished and name not in added else season - 1,
            added.get(name),
        )
        for name in (*dataset.loaders, *added)
    }
    updated = replace(
        dataset,
        loaders=loaders,
        paths=dataset.paths + source.paths,
        reading_log=dataset.reading_log + source.reading_log,
        notes=(*dataset.notes, *source.notes, *linked.notes),
        player_notes=linked.player_notes,
        season_in_progress=None if is_finished else season,
    )
    return complete_season(updated, season)
