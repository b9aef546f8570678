"""Counts that reproduce the rates of a pitching table that has nothing to derive them from."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from truetalent.data.dataset import Dataset

# Typical of the major leagues. They set only the sample size, never the rate.
_OUTS_PER_BATTER = 0.7
_WALK_SHARE = 0.28
_RUNNERS = (pl.col("reported_whip") * pl.col("outs") / 3).round()
# Stat -> the counts that reproduce its rate, in order. Only a count with no value is filled.
_APPROXIMATIONS = {
    "era": {"er": pl.col("reported_era") * pl.col("outs") / 27},
    "k_pct": {"so": pl.col("reported_k_pct") * pl.col("bf")},
    "bb_pct": {"bb": pl.col("reported_bb_pct") * pl.col("bf")},
    "whip": {
        "outs": pl.col("bf") / (1 + pl.col("reported_whip") / 3),
        "bf": pl.col("outs") + _RUNNERS,
        "bb": _WALK_SHARE * _RUNNERS,
        "h": _RUNNERS - pl.col("bb"),
    },
}
_PLAYING_TIME = {"outs": _OUTS_PER_BATTER * pl.col("bf"), "bf": pl.col("outs") / _OUTS_PER_BATTER}


def approximate_counts(dataset: Dataset, stat_names: Collection[str]) -> Dataset:
    """Return `dataset` with the counts that `stat_names` need and only the file's rates imply.

    Without `stat_names`, a table that has no outcome counts gets those of its first rate.
    """
    if dataset.is_builtin or dataset.season_in_progress or not dataset.has_table("pitching"):
        return dataset
    table = dataset.get_table("pitching")
    recorded = {column.name for column in table if column.count()}
    names = [name for name in _APPROXIMATIONS if f"reported_{name}" in recorded]
    if stat_names:
        names = [name for name in names if name in stat_names]
    else:
        names = [] if recorded & {"h", "hr", "bb", "so", "er"} else names[:1]
    counts: dict[str, pl.Expr] = {}
    for name in names:
        counts = counts | {k: v for k, v in _APPROXIMATIONS[name].items() if k not in counts}
    if counts.keys() - _PLAYING_TIME.keys() <= recorded:
        return dataset
    filled = {k: v for k, v in (_PLAYING_TIME | counts).items() if k not in recorded}
    for name, count in filled.items():
        table = table.with_columns(count.round().clip(0).cast(pl.Int64, strict=False).alias(name))
    note = (
        f"{dataset.source} has rates without their counts, so {', '.join(filled).upper()} are "
        f"approximated from typical ratios."
    )
    loaders = {**dataset.loaders, "pitching": table.clone}
    return replace(dataset, loaders=loaders, notes=(*dataset.notes, note))
