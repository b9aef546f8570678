"""The counts of batting and pitching lines: parsed, completed from rates, and checked."""

import polars as pl

from truetalent.providers.parsing.numbers import DASH_CELL, match_missing, parse_outs, parse_record
from truetalent.providers.parsing.source_table import SourceTable, describe_rows
from truetalent.providers.recognition.layouts import Layout
from truetalent.roles import COUNTS

# A blank or dash is not zero where the column's rate predicts more events than this.
_MAXIMUM_EXPECTED_COUNT = 12
_LAST_EARLY_SEASON = 1948
_FAULT_SHARE = 0.005
_PAIRS = {"record": ("w", "l"), "games_and_starts": ("g", "gs"), "steals_and_attempts": ("sb",)}
# Count, the rate's field, the count that it is a rate of, and the rate's unit.
_DERIVATIONS = {
    "batting": (
        ("h", "reported_avg", "ab", 1),
        ("bb", "reported_bb_pct", "pa", 1),
        ("so", "reported_k_pct", "pa", 1),
        ("hr", "reported_hr_pct", "pa", 1),
    ),
    "pitching": (
        ("bb", "reported_bb_pct", "bf", 1),
        ("so", "reported_k_pct", "bf", 1),
        ("bb", "bb_per_nine", "outs", 27),
        ("so", "so_per_nine", "outs", 27),
        ("hr", "hr_per_nine", "outs", 27),
        ("h", "h_per_nine", "outs", 27),
        ("er", "reported_era", "outs", 27),
    ),
}
# The sum of the first counts cannot exceed the last. The first rule of batting holds even in
# historical databases.
_BOUNDS = {
    "batting": (
        ("h", "ab"),
        ("ab", "pa"),
        ("hr", "h"),
        ("singles", "doubles", "triples", "hr", "h"),
        ("so", "h", "ab"),
        ("hr", "ab"),
        ("bb", "ab", "pa"),
        ("so", "bb", "h", "pa"),
        ("hr", "pa"),
        ("ibb", "bb"),
    ),
    "pitching": (("hr", "h"), ("er", "r"), ("ibb", "bb"), ("so", "bb", "h", "bf")),
}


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
    fields = [field for field in layout if field in COUNTS[role] or field == "singles"]
    counts = {field: table.parse_counts(layout[field]) for field in fields}
    if "innings" in layout and "outs" not in counts:
        counts["outs"] = read_outs(table, layout["innings"]).cast(pl.Int64)
    for field in _PAIRS.keys() & layout.keys():
        records = [parse_record(cell or "") for cell in table.get_text(layout[field])]
        for side, name in enumerate(_PAIRS[field]):
            values = [record[0][side] if len(record) == 1 else None for record in records]
            counts.setdefault(name, pl.Series(values, dtype=pl.Int64))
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
            column.is_null() & (not has_zeros)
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
    """Return the table's own rates. A column of percentages becomes fractions."""
    rates = {}
    for field, index in layout.items():
        if field.startswith("reported_") or field.endswith("_per_nine"):
            rate = table.parse_numbers(index, strict=False)
            has_sign = table.get_text(index).str.contains("%").any()
            is_mostly_large = 2 * (rate > 1).sum() > rate.is_between(0, 1, "none").sum()
            is_percentage = field.endswith("_pct") and is_mostly_large and not has_sign
            rates[field] = rate / 100 if is_percentage else rate
    return rates


def derive_counts(
    table: SourceTable, layout: Layout, counts: pl.DataFrame, role: str
) -> tuple[pl.DataFrame, list[str]]:
    """Add the absent counts that others determine; return a formula for each estimated one."""
    hit_types = ["singles", "doubles", "triples", "hr"]
    if "h" not in counts and all(name in counts for name in hit_types):
        counts = counts.with_columns(h=pl.sum_horizontal(hit_types, ignore_nulls=False))
    formulas = []
    rates = read_rates(table, layout)
    for name, field, base, unit in _DERIVATIONS[role]:
        if (name in counts and counts[name].count()) or field not in rates or base not in counts:
            continue
        index, rate = layout[field], rates[field]
        if not (rate * counts[base]).count():
            continue
        if unit == 1:
            table.parse_numbers(index)
        is_invalid = (rate < 0) | (rate > (1 if unit == 1 else 1000))
        table.check_cells(index, is_invalid, "is out of range for this rate. Correct the cell")
        derived = (
            (rate * counts[base] / unit)
            .round()
            .set((counts[base] == 0).fill_null(False), 0 if unit == 1 else None)
        )
        counts = counts.with_columns(derived.cast(pl.Int64).alias(name))
        factor = base.upper() if unit == 1 else "IP / 9"
        formulas.append(f"{name.upper()} = round({table.headers[index]} × {factor})")
    others = [name for name in ("bb", "hbp", "sh", "sf") if name in counts]
    if role == "batting" and "ab" in counts:
        total = pl.col("ab") + pl.sum_horizontal(0, *others)
        if "pa" not in counts or (counts["ab"].count() and not counts["pa"].count()):
            formulas.append(f"PA = {' + '.join(['ab', *others]).upper()}")
        counts = counts.with_columns(pa=pl.coalesce("pa", total) if "pa" in counts else total)
    return counts, formulas


def check_bounds(
    table: SourceTable, layout: Layout, counts: pl.DataFrame, role: str, seasons: pl.Series | None
) -> list[str]:
    """Raise at an impossible line, and return the log.

    `seasons` is given for a historical database, whose early or rare faults are only logged.
    """
    is_impossible = pl.repeat(False, counts.height, eager=True)
    for *parts, whole in _BOUNDS[role]:
        parts = [part for part in parts if part in layout]
        if not parts or whole not in layout:
            continue
        is_invalid = counts.select(pl.sum_horizontal(parts) > pl.col(whole)).to_series()
        is_tolerated = (
            seasons is not None
            and (*parts, whole) != ("h", "ab")
            and (is_invalid & (seasons > _LAST_EARLY_SEASON)).sum() <= _FAULT_SHARE * counts.height
        )
        if is_invalid.any() and not is_tolerated:
            row = counts.row(is_invalid.arg_true()[0], named=True)
            parts.sort(key=lambda part: -(row[part] or 0))
            terms = [f"{table.headers[layout[name]]} {row[name] or 0}" for name in (*parts, whole)]
            problem = f"is impossible: {' + '.join(terms[:-1])} exceeds {terms[-1]}"
            table.check_cells(layout[parts[0]], is_invalid, f"{problem}. Correct the row")
        is_impossible |= is_invalid.fill_null(False)
    if not is_impossible.any():
        return []
    return [f"Kept {describe_rows(table.row_numbers.filter(is_impossible))}: counts disagree."]
