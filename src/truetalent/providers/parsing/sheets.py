"""Files and frames as sheets of cells. The content decides the format, never the extension."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from os import PathLike
from typing import Any

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import STANDARD_INPUT, HasRows, Source, locate_source
from truetalent.providers.parsing.delimited import (
    HEADER_SEARCH_ROWS,
    HeaderScorer,
    choose_separator,
    split_cells,
)
from truetalent.providers.parsing.limits import LIMITS, check_shape, check_size

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949", "cp932")
_FORMATS = "CSV, xlsx, Parquet or JSON"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELL_ERRORS = {"NA": "#N/A", "Div0": "#DIV/0!"}
# Footnote marks and hidden sort keys. A superscript before a subscript is a numerator.
_HIDDEN_CONTENT = (
    'sup:not(:has(+ sub)), script, style, :is([hidden], .sortkey, [style*="display:none" i], '
    '[style*="display: none" i]):is(span, a, b, i, small, div:not(:has(table)))'
)
_ENCODING_SAMPLE_BYTES = 200_000
_FORMAT_ERRORS = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error, ValueError),
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError),
)


@dataclass(frozen=True)
class Sheet:
    """Cells with positional column names. `headers` is None where the header is among the rows."""

    source: str
    cells: pl.DataFrame
    headers: tuple[str, ...] | None = None
    # Workbooks of several sheets only.
    title: str = ""
    # Delimited text only.
    separator: str | None = None
    cell_counts: pl.Series | None = None
    notes: tuple[str, ...] = ()


def read_sheets(source: Source, score_header: HeaderScorer, encoding: str | None) -> list[Sheet]:
    """Return the sheets of a file or frame."""
    if not isinstance(source, str | PathLike):
        return [convert_frame(source, "the data frame")]
    path = locate_source(source)
    name = "standard input" if path == STANDARD_INPUT else path.name
    try:
        if path != STANDARD_INPUT:
            check_size(name, path.stat().st_size, "bytes")
        with open(
            0 if path == STANDARD_INPUT else path, "rb", closefd=path != STANDARD_INPUT
        ) as file:
            content = b"".join(
                islice(iter(partial(file.read, 2**20), b""), LIMITS["bytes"] // 2**20 + 1)
            )
        # A pipe has no size until it is read.
        check_size(name, len(content), "bytes")
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    try:
        if content.startswith(b"PAR1"):
            return [_read_parquet(content, name)]
        if content.startswith(_WORKBOOK_SIGNATURES):
            return _read_workbook(content, name)
        text, notes = _decode_text(content, encoding, name)
        del content
        return [replace(sheet, notes=notes) for sheet in _read_text(text, name, score_header)]
    except InputError:
        raise
    except _FORMAT_ERRORS as error:
        raise _build_format_error(name, error) from error


def _build_format_error(source: str, error: BaseException) -> InputError:
    cause = str(error).partition("\n")[0][:120]
    return InputError(f"{source} is damaged or is not a table ({cause}). Save it as {_FORMATS}.")


def convert_frame(frame: object, source: str) -> Sheet:
    """Return a pandas or Polars frame as a sheet."""
    if isinstance(frame, HasRows):
        frame = frame.to_polars()
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        headers, columns = frame.columns, frame.get_columns()
    else:
        headers, columns = _convert_pandas_frame(frame)
    cells = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    check_shape(source, *cells.shape, None)
    return Sheet(source, cells, tuple(headers))


def _convert_pandas_frame(frame: object) -> tuple[list[str], list[pl.Series]]:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a path, a pandas or Polars frame, or a result; got {type(frame).__name__}."
        )
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # Arrow rejects mixed objects, and Polars lacks pandas' own types, such as periods.
    columns = [
        pl.from_pandas(column if column.dtype.kind in "biufM" else column.astype("string"))
        for _, column in frame.items()
    ]
    return [str(name) for name in frame.columns.get_level_values(-1)], columns


def _read_parquet(content: bytes, source: str) -> Sheet:
    # On a corrupt file Polars' own reader may panic, which prints to stderr; Arrow's raises.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        headers = file.schema_arrow.names
        check_shape(source, file.metadata.num_rows, len(headers), len(content))
        # Polars also panics on invalid UTF-8 in names or metadata: decode the one, drop the other.
        table = pa.table(file.read().columns, names=headers)
        table.validate(full=True)
    except pa.ArrowException as error:
        raise _build_format_error(source, error) from error
    return convert_frame(pl.DataFrame(table), source)


def _read_workbook(content: bytes, source: str) -> list[Sheet]:
    import fastexcel

    if content.startswith(b"PK"):
        _check_archive(content, source)
    try:
        workbook = fastexcel.read_excel(content)
        names = workbook.sheet_names
        check_size(source, len(names), "tables")
        sheets = {name: _read_worksheet(workbook, name) for name in names}
    except fastexcel.FastExcelError as error:
        raise _build_format_error(source, error) from error
    return [
        Sheet(f"{source}, sheet {name!r}", cells, title=name)
        if len(names) > 1
        else Sheet(source, cells)
        for name, cells in sheets.items()
        if cells is not None
    ]


def _read_worksheet(workbook: Any, name: str) -> pl.DataFrame | None:
    """Return a visible sheet as text. fastexcel's has 9 decimals, and nulls for error cells."""
    load_sheet = partial(workbook.load_sheet, name, header_row=None, skip_rows=0)
    if (sheet := load_sheet(dtypes="string")).visible != "visible":
        return None
    batch, errors = sheet.to_arrow_with_errors()
    del sheet
    columns = []
    for text, numbers in zip(
        pl.DataFrame(batch), load_sheet(dtypes="float").to_polars(), strict=True
    ):
        if numbers.count():
            rounded = (text.cast(pl.Float64, strict=False) != numbers).arg_true()
            text.scatter(rounded, numbers[rounded].cast(pl.String))
        columns.append(text)
    cells = (
        [(*e.offset_position, re.findall(r"\w+", e.detail)[-1]) for e in errors.errors]
        if errors
        else []
    )
    for (index,), group in pl.DataFrame(cells, ["row", "index", "code"], orient="row").group_by(
        "index"
    ):
        codes = [_CELL_ERRORS.get(code, f"#{code.upper()}!") for code in group["code"]]
        columns[index].scatter(group["row"], codes)
    return pl.DataFrame(
        {str(i): column for i, column in enumerate(filter(pl.Series.count, columns))}
    )


def _check_archive(content: bytes, source: str) -> None:
    """Refuse a workbook that would expand past the limits, as XML, as text or as dense grids."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        check_size(source, sum(m.file_size for m in members), "uncompressed bytes", len(content))
        # Reading stops at the declared size, so an understated one fails its checksum.
        parts = pl.Series(
            [archive.read(m).decode(errors="replace") for m in members], dtype=pl.String
        )
    strings = parts.str.extract_all(r"(?s)<(\w+:)?si\b.*?si>").explode(empty_as_null=False)
    text_size = cell_count = 0
    for markup in parts.filter(parts.str.contains("sheetData")):
        rows = pl.Series(re.split(r"<(?:\w+:)?row\b", markup))
        shared = rows.str.extract_all(r"""t=["']s["'][^>]*>\s*<[^>]*>[0-9]+""").explode(
            empty_as_null=False
        )
        indexes = shared.str.extract("([0-9]+)$").cast(pl.Int64, strict=False)
        text_size += int(
            strings.str.len_bytes().cast(pl.Int64).gather(indexes, null_on_oob=True).sum()
        )
        check_size(source, text_size, "uncompressed bytes", len(content))
        row_count, column_count = _measure_grid(rows)
        check_shape(source, row_count, column_count, None)
        cell_count += row_count * column_count
        check_size(source, cell_count, "cells", len(content))


def _measure_grid(rows: pl.Series) -> tuple[int, int]:
    """Return the last row and column that have content. A reference to either is optional."""
    cells = rows.str.extract_all(r"<(\w+:)?c(\s[^>]*[^>/])?>")
    cell_counts = cells.list.len()
    tags = pl.concat([cells.explode(empty_as_null=False), rows.filter(cell_counts > 0)])
    references = tags.str.extract(r"""^[^>]*\sr\s*=\s*["'](\w{1,20})""").drop_nulls()
    letters = references.str.to_uppercase().str.extract("([A-Z]*)").unique()
    numbers = references.str.extract("([0-9]+)").cast(pl.Float64).drop_nulls()
    row_count = max([0, *(cell_counts > 0).arg_true().tail(1), *numbers.top_k(1)])
    return int(row_count), max([*cell_counts.top_k(1), *map(_get_column_number, letters)])


def _get_column_number(letters: str) -> int:
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(letters)))


def _decode_text(content: bytes, encoding: str | None, source: str) -> tuple[str, tuple[str, ...]]:
    """Return the text, and a note if its encoding is a guess."""
    notes: tuple[str, ...] = ()
    if encoding is None:
        import chardet

        # ASCII says nothing of the encoding, so the sample starts just before the first other byte.
        other = None if content.isascii() else re.search(rb"[\x80-\xff]", content)
        start = max(other.start() - 1000, 0) // 2 * 2 if other else 0
        end = content.find(b"\n", start + _ENCODING_SAMPLE_BYTES)
        sample = content[start : end if end > 0 else None]
        encoding = chardet.detect(
            sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1, compat_names=False
        )["encoding"]
        note = f"{source} was read as {encoding}, a guess. If names look wrong, give `encoding`."
        notes = (note,) if other and not str(encoding).startswith("utf") else ()
    try:
        text = None if encoding is None else content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"Cannot decode {source} as {encoding!r}: {error}. Name its encoding with `encoding`."
        ) from error
    if text is None or "\0" in text:
        raise InputError(f"{source} is a binary file, not a table. Save it as {_FORMATS}.")
    for invisible in "\ufeff\u200b\u200e":
        text = text.replace(invisible, "")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a"), notes


def _read_text(text: str, source: str, score_header: HeaderScorer) -> list[Sheet]:
    if re.match(r'\s*(\[\s*[{\]]|\{\s*")', text):
        return [_read_json(text, source)]
    if re.match(r"\s*<", text) and re.search("(?i)<table", text):
        return _read_html(text, source, score_header)
    separator = choose_separator(text, score_header)
    cells, cell_counts = split_cells(text, separator, source)
    return [Sheet(source, cells, separator=separator, cell_counts=cell_counts)]


def _read_json(text: str, source: str) -> Sheet:
    """Read JSON Lines, or the longest list of records at any depth of a JSON document."""
    is_json_lines = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
    document = json.loads("[" + re.sub(r"\}\s*\n", "},", text) + "]" if is_json_lines else text)
    if not (records := _find_records(document)):
        raise InputError(f"{source} holds no list of records. Write one JSON object for each row.")
    rows = [dict(_flatten_record(record, "")) for record in records]
    headers = tuple(dict.fromkeys(key for row in rows for key in row))
    check_shape(source, len(rows), len(headers), len(text))
    columns = (
        pl.Series(str(i), [row.get(h) for row in rows], strict=False) for i, h in enumerate(headers)
    )
    return Sheet(source, pl.DataFrame(list(columns)), headers)


def _flatten_record(record: dict[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_record(value, f"{prefix}{key}."[-400:])
        else:
            # Polars would null a list among numbers, and an integer beyond 64 bits.
            is_text = isinstance(value, list) or (isinstance(value, int) and abs(value) >= 2**63)
            yield prefix + key, json.dumps(value, ensure_ascii=False) if is_text else value


def _find_records(value: object) -> list[dict[str, object]]:
    if isinstance(value, dict):
        return max(map(_find_records, value.values()), key=len, default=[])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return []
    # An API may wrap its records in a list of one group.
    return max(value, _find_records(value[0]), key=len) if len(value) == 1 else value


def _read_html(text: str, source: str, score_header: HeaderScorer) -> list[Sheet]:
    """Return the tables that have known headers or, if none has, the longest."""
    from selectolax.lexbor import LexborHTMLParser

    document = LexborHTMLParser(re.sub("(?i)<(br|sup)\\b", r" <\1", text))
    for node in reversed(document.css(_HIDDEN_CONTENT)):
        node.decompose()
    grids, cell_count = {}, 0
    # Inner tables are read and removed first, so that no row belongs to two tables.
    for number, table in reversed(list(enumerate(document.css("table"), 1))):
        grids[number] = rows = _expand_spans(table.css("tr"), source, len(text))
        cell_count += len(rows) * max(map(len, rows), default=0)
        check_size(source, cell_count, "cells", len(text))
        table.decompose()
    numbers = [
        n
        for n in sorted(grids)
        if len(grids[n]) > 1 and any(map(score_header, grids[n][:HEADER_SEARCH_ROWS]))
    ]
    check_size(source, len(numbers), "tables")
    return [
        Sheet(
            f"{source}, table {number}" if len(grids) > 1 else source,
            pl.DataFrame(
                {str(i): c for i, c in enumerate(zip_longest(*grids.get(number, ()), fillvalue=""))}
            ),
        )
        for number in numbers or [max(grids, key=lambda n: len(grids[n]), default=0)]
    ]


def _expand_spans(rows: list[Any], source: str, byte_count: int) -> list[list[str]]:
    """Return a cell's text in every row that it spans, in the first of its columns."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        for cell in (node for node in row.iter() if node.tag in ("th", "td")):
            while column in grid[index]:
                column += 1
            spans = (
                re.match(r"\s*[1-9][0-9]{0,4}", cell.attributes.get(n) or "")
                for n in ("rowspan", "colspan")
            )
            height, width = (int(span[0]) if span else 1 for span in spans)
            # Title rows often declare far more columns than the table has.
            texts = dict(enumerate([cell.text().strip(), *[""] * (min(width, 200) - 1)], column))
            column += len(texts)
            check_shape(source, len(rows) - 1, column, byte_count)
            for cells in grid[index : index + height]:
                cells.update(texts)
    return [[cells.get(i, "") for i in range(max(cells, default=-1) + 1)] for cells in grid]
