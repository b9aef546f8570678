"""Counts, rates and descriptions within a recognized layout."""

import pytest

from truetalent.errors import InputError
from truetalent.providers.recognition.labels import parse_position
from truetalent.providers.sources import load_dataset


@pytest.mark.parametrize("rates", [("10.0 %", "0.5%"), ("10.0", "0.5"), ("0.1", "0.005")])
def test_counts_come_from_percentages_on_any_scale(write_file, rates):
    path = write_file(f"Name,PA,BB%\nBatter 1,200,{rates[0]}\nBatter 2,400,{rates[1]}")
    dataset = load_dataset(path)
    assert dataset.get_table("batting")["bb"].to_list() == [20, 2]
    assert dataset.notes == ("Derived from other columns: BB = round(BB% × PA).",)


def test_blank_is_unrecorded_where_zeros_are_written(read_lines):
    lines = read_lines("Name,AB,H,HR,SO\nBatter 1,40,9,0,\nBatter 2,40,9,1,5")
    assert lines["so"].to_list() == [None, 5]


def test_blank_is_zero_where_zeros_are_never_written(read_lines):
    lines = read_lines("Name,AB,H,3B,HR,SO,SF\nBatter 1,400,90,,,,\nBatter 2,400,90,,2,80,")
    assert lines.select("triples", "hr", "so", "sf").row(0) == (0, 0, None, None)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("12,10,11,0,0", "row 3, column 'H': '11' is impossible: H 11 exceeds AB 10"),
        ("9,10,3,0,0", "column 'AB': '10' is impossible"),
        ("12,10,3,4,0", "column 'HR': '4' is impossible"),
        ("12,10,3,0,8", r"SO 8 \+ H 3 exceeds AB 10"),
        ("12,10,-3,0,0", "column 'H': '-3' is not a count"),
        ("12,10,0.3,0,0", "column 'H': '0.3' is not a count"),
        ("12,10,1e99,0,0", "column 'H': '1e99' is not a count"),
        ("12,10,three,0,0", "column 'H': 'three' is not a number"),
    ],
)
def test_impossible_value_names_row_column_and_value(read_lines, row, message):
    with pytest.raises(InputError, match=message):
        read_lines(f"Name,PA,AB,H,HR,SO\nBatter 1,12,10,3,0,1\nBatter 2,{row}")


def test_mixed_innings_notations_are_rejected(read_lines):
    with pytest.raises(InputError, match=r"row 4, column 'IP': '5\.3'"):
        read_lines("Name,IP,SO\nA,6.1,5\nB,6.2,5\nC,5.3,5", "pitching")


@pytest.mark.parametrize(
    ("text", "role", "expected"),
    [
        ("*8D/97", "batting", "CF"),
        ("/H1", "batting", "P"),
        ("2B/SS", "batting", "2B"),
        ("RHP", "batting", "P"),
        ("P/SS", "batting", "SS"),
        ("SS/P", "pitching", "P"),
        ("INF", "batting", "IF"),
        ("외야수(우투우타)", "batting", "OF"),
        ("UT", "batting", None),
    ],
)
def test_primary_position(text, role, expected):
    assert parse_position(text, role) == expected


@pytest.mark.parametrize(
    "dates",
    [
        ("2000-06-30", "2000-07-24"),
        ("6/30/2000", "7/24/2000"),
        ("30.06.2000", "24.07.2000"),
        ("30 June 2000", "24-Jul-2000"),
        ("2000년 06월 30일", "2000년 07월 24일"),
    ],
)
def test_age_is_on_june_30(read_lines, dates):
    lines = read_lines(f"Name,Year,Born,AB,H\nA,2024,{dates[0]},9,3\nB,2024,{dates[1]},9,3")
    assert lines["age"].to_list() == [24, 23]


def test_other_columns_stay_on_the_lines(read_lines):
    lines = read_lines("Name,AB,H,wOBA, xwOBA ,Level\nA,9,3,.31,.35,AA\nB,9,2,.3,--,AAA")
    assert lines.select("reported_woba", "user:xwoba", "user:level").rows() == [
        (0.31, 0.35, "AA"),
        (0.3, None, "AAA"),
    ]


def test_salary_and_identifiers_have_their_own_tables(write_file):
    path = write_file('Player,AB,H,Salary,Player-additional\nA,9,3,"$1,500,000",aa01')
    dataset = load_dataset(path)
    assert dataset.get_table("salaries").select("player_id", "salary").row(0) == ("aa01", 1.5e6)
    assert dataset.get_table("people")["bbref_id"].to_list() == ["aa01"]


def test_leading_status_mark_is_not_part_of_the_name(read_lines):
    assert read_lines("Name,AB,H\n?Batter 1,9,3")["name"][0] == "Batter 1"


def test_fangraphs_identifier_is_not_lahmans(write_file):
    dataset = load_dataset(write_file("Name,AB,H,playerid\nA,9,3,007"))
    assert dataset.get_table("batting")["player_id"].to_list() == ["007"]
    assert list(dataset.loaders) == ["batting"]
