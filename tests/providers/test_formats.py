"""One table, saved in many ways, has one reading."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from truetalent.errors import InputError
from truetalent.providers.generic_table import read_table
from truetalent.providers.parsing.limits import LIMITS
from truetalent.providers.sources import load_dataset

CLEAN = "Name,AB,H,BB\nJosé Peña,1200,300,50\nBatter 2,90,20,0\n"
EXPECTED = [("José Peña", 1200, 300, 50), ("Batter 2", 90, 20, 0)]
FRAME = pl.read_csv(CLEAN.encode())
CELLS = [FRAME.columns, *FRAME.rows()]
HTML_ROWS = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in CELLS)


def build_workbook(sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return buffer.getvalue()


def build_parquet():
    buffer = io.BytesIO()
    FRAME.write_parquet(buffer)
    return buffer.getvalue()


VARIANTS = {
    "bom_and_crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf16_tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed_accents": CLEAN.replace("é", "e\u0301").replace(" ", "\xa0"),
    "title_and_semicolons": "sep=;\nSeason, so far\n\n" + CLEAN.replace(",", ";"),
    "decimal_commas": "Name;AB;H;BB;AVG\nJosé Peña;1.200;300;50;0,25\nBatter 2;90;20,0;0;0,222",
    "spaces": CLEAN.replace(",", " , "),
    "accounting": 'Name,AB,H,BB\n"Peña, José"," 1,200 ", 300 , 50 \nBatter 2, 90 , 20 , -   \n',
    "stray_quote": "Name,Ht,AB,H,BB\nJosé Peña,6'2\",1200,300,50\nBatter 2,5'9\",90,20,0\n",
    "repeated_header": CLEAN.replace("Batter 2", "Name,AB,H,BB\nBatter 2"),
    "footer": CLEAN + "Totals,1290,320,50\n,,,\nSource: the scorebook\n",
    "unlabelled_total": CLEAN + ",1290,320,50\n",
    "duplicate_row": CLEAN + "Batter 2,90,20,0\n",
    "trailing_separator": CLEAN.replace("\n", ",\n"),
    "markdown": "|Name|AB|H|BB|\n|--|--|--|--|\n|José Peña|1200|300|50|\n|Batter 2|90|20|0|",
    "json": FRAME.write_json(),
    "json_lines": FRAME.write_ndjson(),
    "nested_json": json.dumps(
        {
            "stats": [
                {
                    "splits": [
                        {"player": {"fullName": name}, "stat": {"atBats": ab, "hits": h, "bb": bb}}
                        for name, ab, h, bb in EXPECTED
                    ]
                }
            ]
        }
    ),
    "html": f"<html><table>{HTML_ROWS}</table></html>",
    "parquet": build_parquet(),
    "xlsx": build_workbook({"Notes": [["Read me"], ["first"]], "Data": [["Title"], [], *CELLS]}),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_saved_form_does_not_change_the_reading(read_lines, name):
    assert read_lines(VARIANTS[name]).select("name", "ab", "h", "bb").rows() == EXPECTED


@pytest.mark.parametrize(
    "frame", [FRAME, FRAME.lazy(), FRAME.to_pandas(), FRAME.to_pandas().set_index("Name")]
)
def test_frames_read_like_files(frame):
    lines = load_dataset(frame).get_table("batting")
    assert lines.select("name", "ab", "h", "bb").rows() == EXPECTED


def test_pandas_nan_is_unrecorded():
    frame = pd.DataFrame({"Name": ["A", "B"], "AB": [9.0, 8.0], "H": [0, 2], "SO": [1, None]})
    frame = frame.assign(mixed=[{}, 1], period=pd.period_range("2024", periods=2), root=1j)
    assert load_dataset(frame).get_table("batting")["so"].to_list() == [1, None]


@pytest.mark.parametrize(("encoding", "name"), [("cp949", "가르시아"), ("cp932", "山田 太郎")])
def test_asian_encodings_are_detected(read_lines, encoding, name):
    assert read_lines(f"Name,AB,H\n{name},9,3\n".encode(encoding))["name"][0] == name


def test_encoding_is_detected_after_a_long_ascii_prefix(read_lines):
    rows = "".join(f"Batter {index},9,3,{'x' * 600}\n" for index in range(2000))
    assert read_lines(f"Name,AB,H,Note\n{rows}Peña,9,3,\n".encode("cp1252"))["name"][-1] == "Peña"


def test_encoding_option_overrides_detection(read_lines):
    assert read_lines(CLEAN.encode("mac_roman"), encoding="mac_roman")["name"][0] == "José Peña"


def test_workbook_holds_both_roles(write_file):
    pitching = [["Name", "IP", "H", "SO"], ["Batter 2", 6.1, 5, 7]]
    dataset = load_dataset(write_file(build_workbook({"Hitting": CELLS, "Pitching": pitching})))
    assert dataset.get_table("batting")["player_id"][1] == "batter-2"
    assert dataset.get_table("pitching").select("player_id", "outs").rows() == [("batter-2", 19)]


def test_sheet_names_give_seasons(read_lines):
    lines = read_lines(build_workbook({"2023": CELLS, "Spring 2024": CELLS}))
    assert lines["season"].to_list() == [2023, 2023, 2024, 2024]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows of data"),
        ("Name,AB,H\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary file"),
        (b"PK\x03\x04 truncated", "damaged"),
        (b"PAR1 truncated", "damaged"),
        ('[{"Name": ', "damaged"),
        ('Name,AB,H\n"Batter 1,9,3\nBatter 2,9,3\n', "row 2: a quote is not closed"),
        ("Name,AB,H\nBatter 1,9,3\nPeña, José,9,3\n", "row 3 has 4 cells"),
        ("Name,AB,H,BB\nBatter 1,9,3,1\nBatter 2,9,3,1\nBatter 3,3,1\n", "row 4 has 3 cells"),
    ],
)
def test_unreadable_file_names_the_cause(read_lines, content, message):
    with pytest.raises(InputError, match=message):
        read_lines(content)


def test_missing_file_is_reported(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        load_dataset(tmp_path / "absent.csv")


@pytest.mark.parametrize("variant", ["cp1252", "parquet", "xlsx", "html", "json"])
@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells"])
def test_size_limits_apply_to_every_format(read_lines, monkeypatch, variant, unit):
    monkeypatch.setitem(LIMITS, unit, 1)
    with pytest.raises(InputError, match=f"limit of 1 {unit}"):
        read_lines(VARIANTS[variant])


def test_compressed_workbook_is_refused_by_its_expanded_size(read_lines, monkeypatch):
    monkeypatch.setitem(LIMITS, "uncompressed bytes", 100_000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 200_000)
    with pytest.raises(InputError, match="uncompressed bytes"):
        read_lines(buffer.getvalue())


def test_sparse_workbook_is_refused_by_its_grid(read_lines):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "Name")
        sheet.write(200_000, 1000, 1)
    with pytest.raises(InputError, match="cells"):
        read_lines(buffer.getvalue())


@pytest.mark.parametrize("code", ["#REF!", "#VALUE!", "#NAME?"])
@pytest.mark.parametrize("columns", [[2], [1, 2]])
def test_error_cell_is_refused(read_lines, code, columns):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([["Name", "AB", "H"], ["A", 9, 3], ["B", 8, 2]]):
            sheet.write_row(index + 1, 1, row)
        for column in columns:
            sheet.write_formula(3, column + 1, "=Z1", None, code)
    with pytest.raises(InputError, match=f"row 4, column '(AB|H)': '{code[:-1]}"):
        read_lines(buffer.getvalue())


def test_not_available_is_not_zero_where_blanks_are(read_lines):
    lines = read_lines("Name,AB,H,HR\nA,9,3,#N/A\nB,9,3,\nC,9,3,1")
    assert lines["hr"].to_list() == [None, 0, 1]


def test_workbook_numbers_keep_their_precision(write_file):
    values = [1.5e-10, 0.1234567890123456, -2e-30, 5.0]
    path = write_file(build_workbook({"Data": [["Name", "Mean"], *(["A", v] for v in values)]}))
    assert read_table(path, required=["Mean"]).frame["Mean"].to_list() == values


def test_json_values_of_mixed_types_survive(write_file):
    records = [{"n": 1, "id": 10**30, "*": 1}, {"n": 2.5, "id": 1, "*": [1, "é"]}]
    frame = read_table(write_file(json.dumps(records)), required=["n"]).frame
    assert frame.rows() == [(1, str(10**30), "1"), (2.5, "1", '[1, "é"]')]


def test_html_spans_footnotes_and_hidden_text(read_lines):
    content = """<table><tr><td><table>
        <tr><th rowspan=2>Team<th rowspan=2>Name<th colspan=2>Pitching
        <tr><th>IP<th>H
        <tr><td rowspan=2>X<td><span style="DISPLAY: none">1, P</span>Pitcher<br>1
            <td>400<sup>1</sup><td><span class=sortkey>0</span>90<style>a{}</style>
        <tr><td>Pitcher 2<sup>[a]</sup><td>6<sup>1</sup>⁄<sub>3</sub><td><i hidden>7</i>5²
    </table></table>"""
    assert read_lines(content, "pitching").select("team", "name", "outs", "h").rows() == [
        ("X", "Pitcher 1", 1200, 90),
        ("X", "Pitcher 2", 19, 5),
    ]


def test_guessed_encoding_is_stated(write_file):
    path = write_file(CLEAN.encode("cp1252"))
    assert "read as cp1252" in load_dataset(path).notes[0]
    assert "read as cp1252" in read_table(path, required=["H"]).log[0]
    assert "read as" not in str(load_dataset(path, encoding="cp1252").notes)
    for content in (CLEAN, "Name,AB,H\nA,9,3"):
        assert "read as" not in str(load_dataset(write_file(content)).notes)


def test_row_limit_excludes_the_header(read_lines, monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 2)
    assert read_lines(CLEAN).height == 2


def test_wal_database_is_read_without_writing_beside_it(tmp_path):
    path = tmp_path / "a #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE Batting (playerID, yearID, AB, H);"
            "INSERT INTO Batting VALUES ('a01', 2024, 9, 3);"
        )
        assert load_dataset(path).get_table("batting")["h"].to_list() == [3]
    assert load_dataset(path).get_table("batting")["h"].to_list() == [3]
    assert list(tmp_path.iterdir()) == [path]


def test_corrupt_parquet_prints_no_panic(write_file, capfd):
    content = VARIANTS["parquet"]
    error_count = 0
    for index in range(4, len(content), 5):
        corrupt = content[:index] + bytes([content[index] ^ 0xFF]) + content[index + 1 :]
        try:
            load_dataset(write_file(corrupt))
        except InputError:
            error_count += 1
    assert error_count > 0
    assert capfd.readouterr().err == ""
