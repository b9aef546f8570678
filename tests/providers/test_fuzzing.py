"""Parsers give the right value on generated input, and a value or a message on any other."""

import csv
import io
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from truetalent.errors import InputError
from truetalent.providers.generic_table import describe_repeated_totals, read_table
from truetalent.providers.parsing.numbers import parse_numbers, parse_outs, parse_record
from truetalent.providers.projection_files import read_projections
from truetalent.providers.sources import load_dataset

NOISE = st.text("0123456789.,/-+%()$ e'\"⅓１٣²\xa0", max_size=12) | st.text(max_size=8)
HEADER_ROW = (
    "Name,First,Last,ID,Team,Season,Age,Born,Pos,Date,PA,AB,H,HR,BB,SO,K%,AVG,IP,BF,ERA,K/9,W,L,"
    "W-L,Home,Road,R,G,GS,Salary,playerID,yearID,IPouts,nameLast,birthYear,teamID,*,,x"
)
HEADERS = st.sampled_from(HEADER_ROW.split(","))
CELLS = st.sampled_from(
    ["", "0", "1", "5", "9", "2024", "6.1", "5-3", "-", "A", "B", "TOT", "1e30"]
)
# Each example overwrites the one file.
reuses_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def format_rows(rows, separator=","):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(rows)
    return output.getvalue().encode()


def read_with_every_reader(path):
    with suppress(InputError):
        dataset = load_dataset(path)
        for name in dataset.loaders.keys() - {"batting", "pitching"}:
            dataset.get_table(name)
        for name in ("batting", "pitching"):
            assert not dataset.get_table(name)["player_id"].has_nulls()
    with suppress(InputError):
        assert read_projections(path)["rate"].is_finite().all()
    with suppress(InputError):
        table = read_table(path, required=["H"])
        describe_repeated_totals(table)
        assert table.frame.height == len(table.row_numbers) > 0


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", '="{}"']),
)
def test_formatted_numbers_round_trip(hundredths, marks, template):
    numbers = [value / 100 for value in hundredths]
    translation = str.maketrans(",.", marks)
    cells = [template.format(f"{number:,.2f}".translate(translation)) for number in numbers]
    assert parse_numbers(pl.Series(cells), marks[1] == ",").to_list() == pytest.approx(numbers)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("(5)", -5), ("13.4 %", 0.134), ("１２", 12), ("−.5", -0.5), ("1,2,3", None), ("inf", None)],
)
def test_number_notation(cell, expected):
    assert parse_numbers(pl.Series([cell])).item() == pytest.approx(expected)


@given(
    st.lists(st.integers(0, 2000), min_size=1),
    st.sampled_from(
        [
            (".0", ".1", ".2"),
            ("", ",1", ",2"),
            ("", ".3", ".7"),
            (".00", ".33", ".67"),
            ("", ".333", ".666"),
            ("", " 1/3", " 2/3"),
            ("", "⅓", "⅔"),
        ]
    ),
)
def test_innings_round_trip(outs, suffixes):
    cells = [f"{count // 3}{suffixes[count % 3]}" for count in outs]
    assert parse_outs(pl.Series(cells)).to_list() == outs


@given(st.lists(NOISE, min_size=1), st.booleans())
def test_noise_is_a_finite_number_or_null(cells, has_decimal_comma):
    assert parse_numbers(pl.Series(cells), has_decimal_comma).is_finite().all()
    outs = parse_outs(pl.Series(cells)).drop_nulls()
    assert ((outs >= 0) & (outs == outs.round())).all()
    assert all(min(record) >= 0 for cell in cells for record in parse_record(cell))


@reuses_file
@given(
    st.lists(st.lists(st.text("ab 1,;\"'", max_size=9), max_size=7), max_size=5),
    st.permutations(range(4)),
    st.sampled_from(",;\t|"),
)
def test_header_is_found_below_any_title(write_file, titles, order, separator):
    rows = [["Name", "AB", "H", "BB"], ["Batter 1", 9, 3, 1], ["Batter 2", 8, 0, 2]]
    content = format_rows([*titles, *([row[index] for index in order] for row in rows)], separator)
    lines = load_dataset(write_file(content)).get_table("batting")
    assert lines.select("name", "ab", "h", "bb").rows() == list(map(tuple, rows[1:]))


@reuses_file
@given(st.data())
def test_random_table_gives_lines_or_a_message(write_file, data):
    core = data.draw(
        st.sampled_from([["AB", "H"], ["IP", "H"], ["W", "L"], ["playerID", "yearID"]])
    )
    headers = data.draw(st.permutations(core + data.draw(st.lists(HEADERS, max_size=6))))
    row = st.lists(CELLS | st.just("5") | NOISE, min_size=len(headers), max_size=len(headers))
    read_with_every_reader(
        write_file(format_rows([headers, *data.draw(st.lists(row, max_size=5))]))
    )


@reuses_file
@given(
    st.sampled_from(
        [b"", b"Name,AB,H\nA,9,3\n", b"PAR1", b"PK\x03\x04", b'[{"H":', b"<table><tr>"]
    ),
    st.binary(max_size=60) | st.text('",;\n\t{}[]<>1H ', max_size=40).map(str.encode),
)
def test_random_bytes_give_lines_or_a_message(write_file, prefix, content):
    read_with_every_reader(write_file(prefix + content))
