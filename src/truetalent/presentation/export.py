"""Serialization of a result's rows, at full precision."""

import io
from collections.abc import Callable
from datetime import datetime

import polars as pl

from truetalent.errors import InputError

_WORKSHEET_ROW_LIMIT = 1_048_575


def _escape_formulas(text: pl.Expr) -> pl.Expr:
    """Prefix an apostrophe to text that a spreadsheet would evaluate; signed numbers are safe."""
    is_formula = text.str.contains(r"^\s*[=+\-@]|^[\t\r]") & ~text.str.contains(
        r"^[+-]?[\d.,]+%?$|^[- ]+$"
    )
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def _write_csv(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    header = pl.DataFrame({"name": frame.columns}).select(_escape_formulas(pl.col("name")))
    header.transpose().write_csv(buffer, include_header=False)
    escaped = frame.with_columns(_escape_formulas(pl.col(pl.String)))
    escaped.write_csv(buffer, include_header=False)


def _write_json(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    frame.write_json(buffer)
    buffer.write(b"\n")


def _write_workbook(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    import xlsxwriter

    if frame.height > _WORKSHEET_ROW_LIMIT:
        raise InputError(
            f"{frame.height:,} rows exceed a worksheet's {_WORKSHEET_ROW_LIMIT:,}. "
            "Write .csv or .parquet."
        )
    options = {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(buffer, options | {"default_date_format": "yyyy-mm-dd"}) as workbook:
        # A fixed creation date makes the file reproducible.
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        sheet = workbook.add_worksheet()
        # The default handler writes "=..." and "{=...}" as formulas and URLs as links.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
        for index, row in enumerate(frame.iter_rows(), start=1):
            sheet.write_row(index, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()


_WRITERS: dict[str, Callable[[pl.DataFrame, io.BytesIO], object]] = {
    "csv": _write_csv,
    "json": _write_json,
    "xlsx": _write_workbook,
    "parquet": pl.DataFrame.write_parquet,
}


def serialize_frame(frame: pl.DataFrame, file_format: str) -> bytes:
    """Return `frame` as the bytes of a csv, json, xlsx or parquet file."""
    buffer = io.BytesIO()
    _WRITERS[file_format](frame, buffer)
    return buffer.getvalue()
