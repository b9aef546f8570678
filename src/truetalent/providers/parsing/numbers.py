"""Numbers, innings and won-lost records as people and spreadsheets write them.

Every parser returns null for a cell that it cannot read; callers decide whether that is an error.
"""

import re

import polars as pl

NUMERIC_CELL = r"^[-+−($€£\s]*[.,]?[0-9][0-9.,'\s]*([%)]|[eE][-+][0-9]+)?$"
DASH_CELL = r"^[$€£]?\s*[-–—−－]$"
_MISSING_CELL = r"(?i)^([-–—−－.?$€£\s]*|#?n/?a|n\.a\.|nan|null|none|<na>|\\N|#div/0!)$"
_GROUPED = r"^[-+]?[1-9][0-9]{{0,2}}([{0}][0-9]{{3}})+({1}[0-9]*)?$"
# Cells in which the first mark cannot be a thousands separator.
_DECIMAL = (
    r"^[-+]?([0-9]*{0}([0-9]{{1,2}}|[0-9]{{4,}})"
    r"|(0?|[0-9]{{4,}}|[0-9]+({1}[0-9]{{3}})+){0}[0-9]+)\s*%?$"
)
_DECIMAL_COMMA, _DECIMAL_POINT = _DECIMAL.format(",", r"\."), _DECIMAL.format(r"\.", ",")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_THIRDS = r"^(?:([0-9]+)[\s+-]*)??([012])[/⁄]3$"
# Normalization would turn a superscript into one more digit.
_FOOTNOTE = "[⁰¹²³⁴-⁹]+$"
_CELL = pl.col("cell")


def _evaluate(cells: pl.Series, expression: pl.Expr) -> pl.Series:
    return cells.to_frame("cell").select(expression).to_series()


def match_missing(cells: pl.Series) -> pl.Series:
    """Flag the cells that stand for no value, such as "", "--" and "N/A"."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None).is_null()
    return cells.cast(pl.String).str.contains(_MISSING_CELL).fill_null(True)


def detect_decimal_comma(cells: pl.Series, separator: str | None) -> bool:
    """Return whether `cells`, a sample of one table, write 0.5 as "0,5" and 1274 as "1.274"."""
    comma_count = cells.str.contains(_DECIMAL_COMMA).sum()
    point_count = cells.str.contains(_DECIMAL_POINT).sum()
    if comma_count or point_count:
        return comma_count > point_count
    return separator == ";" and not cells.str.contains(_GROUPED.format(",", r"\.")).any()


def parse_numbers(cells: pl.Series, has_decimal_comma: bool = False) -> pl.Series:
    """Parse finite numbers, with thousands separators, currency, "(5)" for -5 and "5%" for 0.05."""
    if not cells.dtype.is_numeric():
        cells = cells.cast(pl.String)
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and (
        has_decimal_comma or numbers.null_count() > cells.null_count()
    ):
        indexes = (cells.str.contains(r"\d") & (numbers.is_null() | has_decimal_comma)).arg_true()
        if len(indexes):
            numbers.scatter(indexes, _parse_formatted_numbers(cells[indexes], has_decimal_comma))
    return _evaluate(numbers, pl.when(_CELL.is_finite()).then(_CELL))


def _parse_formatted_numbers(cells: pl.Series, has_decimal_comma: bool) -> pl.Series:
    text = (
        cells.str.replace(_FOOTNOTE, "")
        .str.normalize("NFKC")
        .str.replace_all(r"""^['=]|["$€£¥₩]""", "")
        .str.replace("[−–]", "-")
        .str.strip_chars()
        .str.replace(r"^\(\s*(.*?)\s*\)$", "-$1")
    )
    is_comma = _CELL.str.contains(_DECIMAL_COMMA) | (
        pl.lit(has_decimal_comma) & ~_CELL.str.contains(_DECIMAL_POINT)
    )
    swapped = _CELL.str.replace_many([",", "."], [".", ","])
    digits = _evaluate(
        text.str.strip_suffix("%").str.strip_chars(),
        pl.when(is_comma).then(swapped).otherwise(_CELL),
    )
    is_grouped = _CELL.str.contains(_GROUPED.format(",'’ ", r"\."))
    ungrouped = pl.when(is_grouped).then(_CELL.str.replace_all("[,'’ ]", "")).otherwise(_CELL)
    numbers = _evaluate(digits, ungrouped.cast(pl.Float64, strict=False))
    return numbers / (1 + 99 * text.str.ends_with("%").cast(pl.Float64))


def parse_outs(cells: pl.Series, *, is_projection: bool = False) -> pl.Series:
    """Convert innings written as 6.1, 6.33, "6 1/3" or "6⅓" to outs.

    One column uses one notation, so 5.3 beside 6.1 is unreadable. With `is_projection`, a column
    that is not in the 6.1 notation holds decimal innings and gives fractional outs.
    """
    text = (
        cells.cast(pl.String)
        .str.replace(_FOOTNOTE, "")
        .str.replace(r"([⅓⅔])", " $1")
        .str.normalize("NFKC")
        .str.replace(r"^([0-9]+)\s+([.,][12])$", "$1$2")
        # Excel reads 1/3 and 2/3 as dates.
        .str.replace(r"(?i)^(0?3-jan|jan-0?3|0?1-mar|[0-9]{4}-(01-03|03-01)( 00:00:00)?)$", "1/3")
        .str.replace(r"(?i)^(0?3-feb|feb-0?3|0?2-mar|[0-9]{4}-(02-03|03-02)( 00:00:00)?)$", "2/3")
        # NPB marks batters faced without an out as "+".
        .str.replace(r"^\+$", "0")
        .str.strip_chars(" +")
    )
    whole = text.str.extract(_THIRDS, 1).cast(pl.Float64).fill_null(0)
    from_fractions = 3 * whole + text.str.extract(_THIRDS, 2).cast(pl.Float64)
    innings = parse_numbers(text.str.replace(r"^([0-9]+),(333|667|666|[012]00)$", "$1.$2"))
    tenths = (10 * (_CELL % 1)).round(3)
    is_tenths, is_third = tenths.is_in([1.0, 2.0]), ((3 * _CELL).round() - 3 * _CELL).abs() < 0.21
    if is_projection:
        uses_tenths = (is_tenths | (tenths == 0)).all()
        outs = pl.when(uses_tenths).then(3 * _CELL.floor() + tenths).otherwise(3 * _CELL)
    else:
        is_decimal = is_third & tenths.is_between(3, 7)
        uses_tenths = is_tenths.sum() >= is_decimal.sum()
        outs = (
            pl.when((tenths == 0) | (is_tenths & uses_tenths))
            .then(3 * _CELL.floor() + tenths)
            .when(is_decimal & ~uses_tenths)
            .then((3 * _CELL).round())
        )
    return _evaluate(innings, pl.when(_CELL >= 0).then(outs)).fill_null(from_fractions)


def parse_record(cell: str) -> list[tuple[int, int]]:
    """Return the (wins, losses) that `cell` may mean: two readings if Excel made it a date."""
    if date := re.fullmatch(r"([0-9]{4})-([0-9]{2})-([0-9]{2})( 00:00:00)?", cell):
        year, month, day = map(int, date.groups()[:3])
        # "12-35" becomes December 1935.
        return [(month, day), (day, month), *([(month, year % 100)] if day == 1 else [])]
    without_ties = re.sub(r"(?<=[0-9]) ?\([0-9]+\)$", "", cell)
    parts = re.split(r"\s*[-–—−/:]\s*", without_ties.lower().strip("'=\"() "))
    numbers = [MONTHS.index(part) + 1 if part in MONTHS else part for part in parts]
    if len(parts) not in (2, 3) or not all(re.fullmatch("[0-9]{1,6}", str(n)) for n in numbers):
        return []
    first, second = int(numbers[0]), int(numbers[1])
    is_date = numbers != parts or (len(parts) == 3 and len(parts[2]) == 4)
    return [(first, second), (second, first)] if is_date else [(first, second)]
