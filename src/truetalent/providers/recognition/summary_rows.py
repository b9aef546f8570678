"""The rows of a table that are not data: notes, totals, duplicates and overlapping splits."""

from collections.abc import Collection

import polars as pl

from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.confirmation import RULES
from truetalent.providers.recognition.fields import get_label
from truetalent.providers.recognition.labels import SUMMARY_LABEL
from truetalent.providers.recognition.layouts import (
    OUTCOME_FIELDS,
    PLAYER_FIELDS,
    TIME_FIELDS,
    Layout,
)

_COUNT_FIELDS = {*OUTCOME_FIELDS, *TIME_FIELDS["batting"], *TIME_FIELDS["pitching"]}
_COUNT_FIELDS |= {"wins", "record"}
_ADDITIVE_FIELDS = ("pa", "ab", "outs", "bf", "h", "bb", "so", "wins")
# A glossary cell such as "1B=Singles" starts with a digit too.
_COUNT_CELL = r"^\W*[\d⅓⅔][^=]*$|^\w{3}-\d+$|^#(REF|VALUE|NAME|NUM|NULL)"
# An unlabelled row this many times larger than any labelled one is a total.
_SUBTOTAL_RATIO = 2
# With fewer rows, one player can equal the sum of the others by chance.
_MINIMUM_SUMMED_ROWS = 5


def drop_non_data_rows(table: SourceTable, layouts: Collection[Layout]) -> SourceTable:
    """Drop and log notes, totals and exact duplicates."""
    has_count = pl.repeat(False, table.cells.height, eager=True)
    for index in {layout[field] for layout in layouts for field in layout.keys() & _COUNT_FIELDS}:
        if not has_count.all():
            has_count |= table.get_text(index).str.contains(_COUNT_CELL).fill_null(False)
    table = table.drop_rows(~has_count, "no counts")
    layout = next(iter(layouts))
    if "split" in layout:
        table = _drop_overlapping_splits(table, layout)
    table = table.drop_rows(_match_summaries(table, layout), "total or average")
    if layout.keys() & {*PLAYER_FIELDS, "team"} and "game_date" not in layout:
        comparable = table.cells.select(pl.exclude(pl.Object))
        is_first = comparable.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        table = table.drop_rows(~is_first, "exact duplicate of an earlier row")
    if "split" in layout:
        return table
    return table.drop_rows(_match_sums(table, layout), "sum of other rows")


def _drop_overlapping_splits(table: SourceTable, layout: Layout) -> SourceTable:
    """Keep, of each player's ways to divide a season, the one with the most playing time."""
    labels = table.get_text(layout["split"])
    ways = (
        pl.when(labels.str.contains(f"(?i)^({pattern})$")).then(rank)
        for rank, pattern in enumerate(RULES["splits"].values())
    )
    fields = layout.keys() & {*PLAYER_FIELDS, "season"}
    time = next((f for f in ("pa", "ab", "bf", "outs", "innings") if f in layout), "split")
    rows = pl.select(
        player=pl.struct(0, *(get_label(table, layout, field).alias(field) for field in fields)),
        way=pl.coalesce(ways),
        time=table.parse_numbers(layout[time], strict=False),
    ).with_columns(total=pl.sum("time").over("player", "way"))
    way = pl.col("way")
    is_unknown = way.is_null().all().over("player") & (pl.len().over("player") > 1)
    problem = "is a split that may overlap the player's others. Keep one row for each player"
    table.check_cells(layout["split"], rows.select(is_unknown).to_series(), problem)
    best = way.sort_by(way.is_null(), -pl.col("total"), way).first().over("player")
    return table.drop_rows(rows.select(way.ne_missing(best)).to_series(), "overlaps other splits")


def _get_label_fields(layout: Layout) -> set[str]:
    return layout.keys() & PLAYER_FIELDS or layout.keys() & {"team"}


def _match_summaries(table: SourceTable, layout: Layout) -> pl.Series:
    """Flag the rows that are labelled as totals or averages."""
    fields = _get_label_fields(layout) | (layout.keys() & {"season", "game_date"})
    # Totals are often labelled in a first column of ranks or jersey numbers.
    indexes = {layout[field] for field in fields} | ({0} - {*layout.values()})
    labels = {index: table.get_text(index) for index in indexes}
    if layout.keys() >= {"first_name", "last_name"}:
        # "League" is a surname too.
        first, last = (labels.pop(layout[f]).fill_null("") for f in ("first_name", "last_name"))
        labels[layout["last_name"]] = (first + " " + last).str.strip_chars()
    is_summary = pl.repeat(False, table.cells.height, eager=True)
    for label in labels.values():
        is_summary |= label.str.contains(SUMMARY_LABEL).fill_null(False)
    return is_summary


def _match_sums(table: SourceTable, layout: Layout) -> pl.Series:
    """Flag the totals that only their size reveals."""
    names = [name for name in _ADDITIVE_FIELDS if name in layout]
    labels = [get_label(table, layout, field) for field in _get_label_fields(layout)]
    if not names:
        return pl.repeat(False, table.cells.height, eager=True)
    counts = pl.DataFrame({name: table.parse_numbers(layout[name], strict=False) for name in names})
    size = pl.col(names[0])
    is_unlabelled = pl.all_horizontal(bool(labels), *(label.is_null() for label in labels))
    # A subtotal closes a block of labelled rows.
    block = is_unlabelled.cum_sum(reverse=True)
    is_subtotal = (2 * size == size.sum().over("block")) & (pl.len().over("block") > 2)
    is_subtotal |= size > _SUBTOTAL_RATIO * pl.when(~is_unlabelled).then(size).max()
    is_sum = (size > 0) & pl.all_horizontal(2 * pl.col(n) == pl.col(n).sum() for n in names)
    # One player's "2TM" row is matched to his stints later.
    is_one_player = bool(labels) and all(label.n_unique() == 1 for label in labels)
    is_improbable = ((size > 0).sum() >= _MINIMUM_SUMMED_ROWS) & (len(names) > 1)
    is_improbable &= not is_one_player
    is_total = (is_unlabelled & (is_subtotal | is_sum)) | (is_sum & is_improbable)
    return counts.with_columns(block=block).select(is_total & (size > 0)).to_series()
