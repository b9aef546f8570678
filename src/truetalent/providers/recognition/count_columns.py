"""The counts of batting and pitching lines and their own rates, as numbers."""

import polars as pl

from truetalent.providers.parsing.numbers import DASH_CELL, match_missing, parse_outs, parse_record
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.roles import COUNTS

# A blank or dash is not zero where the column's rate predicts more events than this.
_MAXIMUM_EXPECTED_COUNT = 12
_PAIRS = {
    "record": ("w", "l"),
    "games_and_starts": ("g", "gs"),
    "steals_and_attempts": ("sb",),
    "hits_and_at_bats": ("h", "ab"),
}
# A rate per game of fewer innings -> the rate per nine, and the game's innings.
_SHORT_GAME_RATES = {
    "era_per_seven": ("reported_era", 7),
    "era_per_six": ("reported_era", 6),
    "so_per_seven": ("so_per_nine", 7),
    "bb_per_seven": ("bb_per_nine", 7),
}
_AVERAGES = ("reported_avg", "reported_obp", "reported_slg", "reported_ops", "reported_woba")

# Field -> column index.
type Layout = dict[str, int]


def read_outs(table: SourceTable, index: int, *, is_projection: bool = False) -> pl.Series:
    """Return a column of innings as outs."""
    text = table.get_text(index)
    if table.has_decimal_comma:
        text = text.str.replace(r"^([0-9])\.([0-9]{3})", "$1$2")
    # NPB's tables put the thirds in a cell of their own.
    if table.headers[index + 1 : index + 2] in (("",), (table.headers[index],)):
        thirds = table.get_text(index + 1).str.extract(r"^0?(\.[12]|[12]/3)$")
        text = (text.fill_null("0") + " " + thirds).fill_null(text)
    outs = parse_outs(text, is_projection=is_projection)
    table.check_cells(
        index,
        (outs.is_null() & ~match_missing(text)) | (outs > 10**9),
        "is not a number of innings. Write thirds in one notation: 6.1, 6.33 or 6 1/3",
    )
    return outs


def read_counts(table: SourceTable, layout: Layout, role: str) -> pl.DataFrame:
    """Return the role's counts that the table has, null where a cell is blank."""
    fields = [field for field in layout if field in (*COUNTS[role], "singles", "gf")]
    counts = {field: table.parse_counts(layout[field]) for field in fields}
    if "innings" in layout and "outs" not in counts:
        thirds = table.parse_counts(layout["innings_thirds"]) if "innings_thirds" in layout else 0
        counts["outs"] = read_outs(table, layout["innings"]).cast(pl.Int64) + thirds
    for field in _PAIRS.keys() & layout.keys():
        text = table.get_text(layout[field]).replace("0", "0-0")
        records = [parse_record(cell or "") for cell in text]
        for side, name in enumerate(_PAIRS[field]):
            values = [record[0][side] if len(record) == 1 else None for record in records]
            counts.setdefault(name, pl.Series(values, dtype=pl.Int64))
        if field == "hits_and_at_bats":
            is_invalid = counts["ab"].is_null() & ~match_missing(text)
            table.check_cells(layout[field], is_invalid, "is not hits/at-bats. Retype it as text")
    return pl.DataFrame(counts)


def resolve_blanks(
    table: SourceTable, layout: Layout, counts: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Read blanks as zero in a table that never writes 0; return the columns so changed.

    A blank or dash stays unrecorded where zero is implausible, such as no strikeouts in 400 AB.
    """
    exposure = next(counts[name] for name in ("pa", "ab", "bf", "outs") if name in counts)
    exposure = exposure.fill_null(0)
    fields = [field for field in counts.columns if field in layout]
    dashes = {
        field: table.get_text(layout[field]).str.contains(DASH_CELL).fill_null(False)
        for field in fields
    }
    has_zeros = any(((counts[field] == 0) & ~dashes[field]).any() for field in fields)
    zeroed = []
    for field in fields:
        column = counts[field]
        is_blank = (dashes[field] & (column == 0)).fill_null(False) | (
            table.get_text(layout[field]).str.contains(r"^\W*$").fill_null(True) & (not has_zeros)
        )
        if not is_blank.any() or column.null_count() == len(column):
            continue
        rate = float(column.sum()) / max(float(exposure.filter(~is_blank).sum()), 1)
        typical_exposure = exposure.filter(is_blank).sort()[int(is_blank.sum() - 1) // 2]
        is_zero = rate * typical_exposure <= _MAXIMUM_EXPECTED_COUNT
        counts = counts.with_columns(column.set(is_blank, 0 if is_zero else None))
        if is_zero:
            zeroed.append(table.headers[layout[field]])
    # An empty column is unrecorded, except for the hits that a whole roster can lack.
    for field in ("triples", "hr"):
        if (
            zeroed
            and not has_zeros
            and "ab" in counts
            and field in fields
            and not counts[field].count()
        ):
            counts = counts.with_columns(pl.col(field).fill_null(0))
            zeroed.append(table.headers[layout[field]])
    return counts, zeroed


def read_rates(table: SourceTable, layout: Layout) -> dict[str, pl.Series]:
    """Return the table's own rates, as fractions and per nine innings."""
    rates: dict[str, pl.Series] = {}
    for field, index in layout.items():
        if field in _SHORT_GAME_RATES:
            name, innings = _SHORT_GAME_RATES[field]
            rates.setdefault(name, table.parse_numbers(index, strict=False) * 9 / innings)
        elif field.startswith("reported_") or field.endswith("_per_nine"):
            rate = table.parse_numbers(index, strict=False)
            has_sign = table.get_text(index).str.contains("%").any()
            is_mostly_large = 2 * (rate > 1).sum() > rate.is_between(0, 1, "none").sum()
            if field.endswith("_pct") and is_mostly_large and not has_sign:
                rate /= 100
            elif field in _AVERAGES and (rate > 100).any() and (rate % 1 == 0).all():
                # Some leagues print .285 as 285.
                rate /= 1000
            rates[field] = rate
    return rates
