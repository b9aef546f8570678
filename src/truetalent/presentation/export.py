"""Serialization of a result's rows, at full precision."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import polars as pl

from truetalent.errors import InputError

_WORKSHEET_ROW_LIMIT = 1_048_575
_CELL_CHARACTER_LIMIT = 32_767
# A spreadsheet keeps 15 digits of a number.
_LARGEST_EXACT_INTEGER = 10**15 - 1
_SAMPLE_ROWS = 1_000
_NAME_COLUMNS = ("name", "team")


def _encode_value(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def _convert_to_text(column: pl.Series) -> pl.Series:
    """Return nested values as JSON, bytes as hexadecimal, and other non-scalars as strings."""
    if column.dtype in (pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    if not (column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration)):
        return column
    is_nested = column.dtype.is_nested()
    encode = json.JSONEncoder(ensure_ascii=False, default=_encode_value).encode
    texts = (
        v if v is None else (encode if is_nested else _encode_value)(v) for v in column.to_list()
    )
    return pl.Series(column.name, texts, pl.String)


def _escape_formulas(column: pl.Series) -> pl.Series:
    """Prefix an apostrophe to text that a spreadsheet would evaluate; signed numbers are safe."""
    if column.dtype != pl.String:
        return column
    text = pl.first()
    is_formula = text.str.contains(r"^\s*[=+\-@]|^[\t\r]") & ~text.str.contains(
        r"^[+-]?[\d.,]+%?$|^[- ]+$"
    )
    escaped = column.to_frame("text").select(pl.when(is_formula).then("'" + text).otherwise(text))
    return escaped.to_series().alias(column.name)


def _write_csv(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    header = _escape_formulas(pl.Series(frame.columns))
    header.to_frame().transpose().write_csv(buffer, include_header=False)
    escaped = pl.DataFrame([_escape_formulas(_convert_to_text(column)) for column in frame])
    escaped.write_csv(buffer, include_header=False)


def _convert_opaque_columns(frame: pl.DataFrame, *type_names: str) -> pl.DataFrame:
    """Convert to text the columns that hold one of the types, at any depth."""
    return pl.DataFrame(
        [_convert_to_text(c) if any(n in str(c.dtype) for n in type_names) else c for c in frame]
    )


def _write_json(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    _convert_opaque_columns(frame, "Binary", "Object").write_json(buffer)
    buffer.write(b"\n")


def _write_parquet(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    _convert_opaque_columns(frame, "Object").write_parquet(buffer)


def _fit_cells(column: pl.Series) -> list[pl.Series]:
    """Return `column` as a worksheet can hold it, then the columns that continue its long text."""
    column = _convert_to_text(column)
    if column.dtype.is_float():
        return [column.fill_nan(None)]
    if column.dtype.is_integer() and (column.cast(pl.Float64).abs() > _LARGEST_EXACT_INTEGER).any():
        return [column.cast(pl.String)]
    if column.dtype != pl.String:
        return [column]
    length = max(column.str.len_chars().drop_nulls().top_k(1), default=0)
    return [
        column.str.slice(offset, _CELL_CHARACTER_LIMIT).alias(
            f"{column.name} (continued)" if offset else column.name
        )
        for offset in range(0, length or 1, _CELL_CHARACTER_LIMIT)
    ]


def _choose_number_format(column: pl.Series) -> str:
    """Return the format that shows about three digits of a column's typical value."""
    if column.dtype.is_temporal():
        formats = {pl.Date: "yyyy-mm-dd", pl.Time: "hh:mm:ss"}
        return next((f for t, f in formats.items() if column.dtype == t), "yyyy-mm-dd hh:mm:ss")
    if not column.dtype.is_float():
        return "General"
    magnitude = column.abs().quantile(0.95) or 0
    if "_pct" in column.name and magnitude <= 1:
        return "0.0%"
    formats_by_size = {1e4: "#,##0", 15: "0.0", 1.2: "0.00", 0.01: "0.000"}
    return next((f for size, f in formats_by_size.items() if magnitude >= size), "General")


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Write `text` literally: XlsxWriter's default evaluates "=..." and links URLs."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter copies such a string into the XML unescaped, unless it is given in fragments.
        return sheet.write_rich_string(
            row, column, text[0], text[1], text[2:], *filter(None, style)
        )
    return sheet.write_string(row, column, text, *style) if text else 0


@contextmanager
def open_workbook(buffer: io.BytesIO) -> Iterator[Any]:
    """Yield an XlsxWriter workbook that streams to `buffer`: write each sheet's rows in order."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError, FileSizeError

    options = dict.fromkeys(("constant_memory", "nan_inf_to_errors", "remove_timezone"), True)
    try:
        with xlsxwriter.Workbook(buffer, options) as workbook:
            # A fixed creation date makes the file reproducible.
            workbook.set_properties({"created": datetime(2000, 1, 1)})
            yield workbook
    except (OSError, FileCreateError, FileSizeError) as error:
        raise InputError(f"Cannot build the workbook: {error}. Write .csv or .parquet.") from error


def add_worksheet(workbook: Any, name: str | None = None) -> Any:
    """Return a new sheet on which text stays text."""
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    return sheet


def add_rows_sheet(workbook: Any, frame: pl.DataFrame, name: str | None = None) -> None:
    """Add a sheet of `frame` with number formats, a filter, and a frozen header and names."""
    if frame.height > _WORKSHEET_ROW_LIMIT:
        raise InputError(
            f"{frame.height:,} rows exceed a worksheet's {_WORKSHEET_ROW_LIMIT:,}. "
            "Write .csv or .parquet."
        )
    fitted = list(map(_fit_cells, frame))
    columns = [parts[0] for parts in fitted] + [part for parts in fitted for part in parts[1:]]
    sheet, names = add_worksheet(workbook, name), [column.name for column in columns]
    for index, column in enumerate(columns):
        texts: Any = [] if column.dtype.is_float() else column.head(_SAMPLE_ROWS).drop_nulls()
        # The filter's button takes three characters of the header.
        width = max(len(column.name) + 3, 8, *(len(str(text)) + 1 for text in texts))
        style = workbook.add_format({"num_format": _choose_number_format(column)})
        sheet.set_column(index, index, min(width, 32), style)
    sheet.write_row(0, 0, names, workbook.add_format({"bold": True}))
    cells = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    for index, row in enumerate(cells.iter_rows(), start=1):
        sheet.write_row(index, 0, row)
    sheet.autofilter(0, 0, cells.height, cells.width - 1)
    sheet.freeze_panes(1, next((names.index(n) + 1 for n in _NAME_COLUMNS if n in names[:4]), 1))


def _write_workbook(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    with open_workbook(buffer) as workbook:
        add_rows_sheet(workbook, frame)


_WRITERS: dict[str, Callable[[pl.DataFrame, io.BytesIO], None]] = {
    "csv": _write_csv,
    "json": _write_json,
    "xlsx": _write_workbook,
    "parquet": _write_parquet,
}


def serialize_frame(frame: pl.DataFrame, file_format: str) -> bytes:
    """Return `frame` as the bytes of a csv, json, xlsx or parquet file."""
    buffer = io.BytesIO()
    _WRITERS[file_format](frame, buffer)
    return buffer.getvalue()
