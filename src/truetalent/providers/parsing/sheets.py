"""Files and frames as sheets of cells. The content decides the format, never the extension."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import HasRows, Source, locate_source
from truetalent.providers.parsing.delimited import HeaderScorer, choose_separator, split_cells
from truetalent.providers.parsing.limits import LIMITS, check_shape, check_size

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949", "cp932")
_FORMATS = "CSV, xlsx, Parquet or JSON"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAXIMUM_COLUMN_SPAN = 200
_ENCODING_SAMPLE_BYTES = 200_000
_FORMAT_ERRORS = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error, json.JSONDecodeError),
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


def read_sheets(source: Source, score_header: HeaderScorer, encoding: str | None) -> list[Sheet]:
    """Return the sheets of a file or frame."""
    if not isinstance(source, str | PathLike):
        return [convert_frame(source, "the data frame")]
    path = locate_source(source)
    try:
        check_size(str(path), path.stat().st_size, "bytes")
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)
        # A pipe has no size until it is read.
        check_size(str(path), len(content), "bytes")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    try:
        if content.startswith(b"PAR1"):
            return [_read_parquet(content, path.name)]
        if content.startswith(_WORKBOOK_SIGNATURES):
            return _read_workbook(content, path.name)
        text = _decode_text(content, encoding, path.name)
        del content
        return _read_text(text, path.name, score_header)
    except _FORMAT_ERRORS as error:
        raise _build_format_error(path.name, error) from error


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
    check_shape(source, *cells.shape)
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
        check_shape(source, file.metadata.num_rows, len(headers))
        # Polars also panics on invalid UTF-8 in names or metadata: decode the one, drop the other.
        table = pa.table(file.read().columns, names=headers)
        table.validate(full=True)
    except (pa.ArrowException, UnicodeError) as error:
        raise _build_format_error(source, error) from error
    return convert_frame(pl.DataFrame(table), source)


def _read_workbook(content: bytes, source: str) -> list[Sheet]:
    import fastexcel

    if content.startswith(b"PK"):
        _check_archive(content, source)
    try:
        workbook = fastexcel.read_excel(content)
        sheets = [
            workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in workbook.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise _build_format_error(source, error) from error
    return [
        Sheet(
            f"{source}, sheet {sheet.name!r}" if len(sheets) > 1 else source,
            convert_frame(sheet.to_polars(), source).cells,
            title=sheet.name if len(sheets) > 1 else "",
        )
        for sheet in sheets
        if sheet.visible == "visible"
    ]


def _check_archive(content: bytes, source: str) -> None:
    """Refuse a workbook that would expand past the limits, as XML or as a dense grid."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        check_size(source, sum(member.file_size for member in members), "uncompressed bytes")
        for member in members:
            # Reading stops at the declared size, so an understated one fails its checksum.
            markup = archive.read(member)
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                continue
            xml = pl.Series([markup.decode(errors="replace")])
            filled = xml.str.extract_all(r'<c r="[A-Z]{1,3}[0-9]{1,9}"[^>/]*>')
            references = filled.explode(empty_as_null=False).unique()
            letters = references.str.extract('"([A-Z]+)').unique()
            column_count = max(map(_get_column_number, letters), default=0)
            rows = references.str.extract("([0-9]+)").cast(pl.Int64)
            check_shape(source, max(rows.unique(), default=0), column_count)


def _get_column_number(letters: str) -> int:
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(letters)))


def _decode_text(content: bytes, encoding: str | None, source: str) -> str:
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
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a")


def _read_text(text: str, source: str, score_header: HeaderScorer) -> list[Sheet]:
    if re.match(r'\s*(\[\s*[{\]]|\{\s*")', text):
        return [_read_json(text, source)]
    if re.match(r"\s*<", text) and re.search("(?i)<table", text):
        return _read_html(text, source)
    separator = choose_separator(text, score_header)
    cells, cell_counts = split_cells(text, separator, source)
    return [Sheet(source, cells, separator=separator, cell_counts=cell_counts)]


def _read_json(text: str, source: str) -> Sheet:
    """Read JSON Lines, or the longest list of records at any depth of a JSON document."""
    is_json_lines = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
    document = json.loads("[" + re.sub(r"\}\s*\n", "},", text) + "]" if is_json_lines else text)
    if not (records := _find_records(document)):
        raise InputError(f"{source} holds no list of records. Write one JSON object for each row.")
    check_size(source, len(records), "rows")
    frame = pl.json_normalize(records, strict=False, infer_schema_length=None)
    return convert_frame(frame, source)


def _find_records(value: object) -> list[dict[str, object]]:
    if isinstance(value, dict):
        return max(map(_find_records, value.values()), key=len, default=[])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return []
    # An API may wrap its records in a list of one group.
    return max(value, _find_records(value[0]), key=len) if len(value) == 1 else value


def _read_html(text: str, source: str) -> list[Sheet]:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    def read_row(row: LexborNode) -> list[str]:
        cells = []
        for cell in row.iter():
            if cell.tag in ("th", "td"):
                span = re.match("[0-9]{1,4}", cell.attributes.get("colspan") or "")
                padding = min(int(span[0]), _MAXIMUM_COLUMN_SPAN) - 1 if span else 0
                cells += [cell.text(), *[""] * padding]
        return cells

    tables = LexborHTMLParser(text).css("table")
    return [
        _convert_rows(
            [read_row(row) for row in table.css("tr")],
            f"{source}, table {number}" if len(tables) > 1 else source,
        )
        for number, table in enumerate(tables, 1)
    ]


def _convert_rows(rows: Sequence[list[str]], source: str) -> Sheet:
    width = max(map(len, rows), default=0)
    check_shape(source, len(rows), width)
    padded = [row + [""] * (width - len(row)) for row in rows]
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    return Sheet(source, pl.DataFrame(padded, schema, orient="row"))
