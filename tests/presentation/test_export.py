"""Every value survives every export format."""

import io
import json
import re
import zipfile
from datetime import date, timedelta

import fastexcel
import polars as pl
import pytest

from truetalent.presentation.export import serialize_frame


def read_workbook(frame):
    workbook = fastexcel.read_excel(serialize_frame(frame, "xlsx"))
    return workbook.load_sheet(0).to_polars()


@pytest.mark.parametrize("text", ["<r>a & b</r>", "<r></r>", "{=1}", "mailto:a", " a\nb "])
def test_workbook_keeps_text(text):
    frame = pl.DataFrame({text: [text], "value": [1.5]})
    assert read_workbook(frame).to_dicts() == frame.to_dicts()


def test_long_text_continues_in_a_last_column():
    text = "0123456789" * 4000
    head, value, tail = read_workbook(pl.DataFrame({"note": [text], "value": [1.5]})).row(0)
    assert (head + tail, value) == (text, 1.5)


def test_workbook_keeps_long_integers_and_dates():
    frame = pl.DataFrame({"id": [2**62 + 1], "day": [date(2024, 5, 1)]})
    identifier, day = read_workbook(frame).row(0)
    assert (identifier, str(day)[:10]) == (str(2**62 + 1), "2024-05-01")


def test_workbook_has_formats_a_filter_and_frozen_names():
    frame = pl.DataFrame({"player_id": "a", "name": "A", "avg": 0.31, "k_pct": 0.2, "pa": 612.34})
    with zipfile.ZipFile(io.BytesIO(serialize_frame(frame, "xlsx"))) as archive:
        sheet, styles = (
            archive.read(f"xl/{n}.xml").decode() for n in ("worksheets/sheet1", "styles")
        )
    assert '<autoFilter ref="A1:E2"/>' in sheet
    assert '<pane xSplit="2" ySplit="1"' in sheet
    assert re.findall('formatCode="(.*?)"', styles) == ["0.000", "0.0%", "0.0"]
    assert len(set(re.findall(r'<c r="[CDE]2" s="(\d+)"', sheet))) == 3


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["=1+1"])])
@pytest.mark.parametrize("name", ["name", "*", "^a$"])
def test_csv_escapes_formulas_of_every_text_type(dtype, name):
    frame = pl.DataFrame([pl.Series(name, ["=1+1"], dtype), pl.Series("value", [1])])
    assert serialize_frame(frame, "csv").decode() == f"{name},value\n'=1+1,1\n"


NESTED = pl.DataFrame(
    {
        "list": [[1, 2], None],
        "struct": [{"a": "é", "b": b"\xff"}, None],
        "binary": [b"\x00\xff", None],
        "duration": [timedelta(hours=1), None],
        "object": pl.Series([range(2), None], dtype=pl.Object),
    }
)


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_flat_formats_hold_nested_values_as_text(file_format):
    is_csv = file_format == "csv"
    frame = pl.read_csv(serialize_frame(NESTED, "csv")) if is_csv else read_workbook(NESTED)
    assert frame.row(0) == ("[1, 2]", '{"a": "é", "b": "ff"}', "00ff", "1:00:00", "range(0, 2)")


def test_nested_formats_keep_nested_values():
    assert json.loads(serialize_frame(NESTED, "json"))[0]["list"] == [1, 2]
    parquet = pl.read_parquet(serialize_frame(NESTED, "parquet"))
    assert parquet.drop("object").equals(NESTED.drop("object"))
