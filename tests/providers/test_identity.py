"""Which rows are one player, within a file and across files."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from truetalent.errors import InputError
from truetalent.providers.sources import load_dataset

HEADER = "Name,Age,Team,AB,H\n"
STINTS = "A,25,NYY,60,20\nA,25,BOS,30,9\n"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (STINTS, [90]),
        ("A,25,TOT,90,29\n" + STINTS, [90]),
        ("A,25,TOT,90,29\n", [90]),
        ("A,25,,90,29\n" + STINTS, [90]),
        ("A,25,NYY/BOS,90,29\n" + STINTS, [90]),
        ("A,25,SEA,90,29\n" + STINTS, [180]),
        ("A,25,2TM,90,29\nA,25,NYY,60,20\n", [90]),
        ("A,25,3TM,100,30\nA,25,2TM,90,29\nA,25,SEA,10,1\n" + STINTS, [100]),
        ("A,25,3TM,100,30\nA,25,2TM,90,29\n", [100]),
        ("A,25,- - -,90,29\nA,25,NYY,50,20\n", [90, 50]),
        ("A,25,NYY,60,20\nA,31,BOS,30,9\n", [60, 30]),
        ("A,25,NYY,60,20\nA,25,NYY,30,9\n", [60, 30]),
    ],
)
def test_each_at_bat_counts_once_for_the_right_player(read_lines, rows, expected):
    assert read_lines(HEADER + rows)["ab"].to_list() == expected


def test_subtotals_are_dropped_and_logged(write_file):
    path = write_file("""\
        Name,Team,AB,H
        A,X,50,10
        B,X,40,10
        ,X,90,20
        C,Y,45,10
        D,Y,35,10
        Team Totals,Y,80,20
        League Average,,42,10
    """)
    dataset = load_dataset(path)
    assert dataset.get_table("batting")["name"].to_list() == list("ABCD")
    assert "Dropped rows 7, 8: total or average." in dataset.reading_log
    assert "Dropped row 4: sum of other rows." in dataset.reading_log


def test_names_that_resemble_totals_are_players(read_lines):
    lines = read_lines("First,Last,AB,H\nBrandon,League,9,3\nSum,Batter,8,3\n,Totals,17,6")
    assert lines["name"].to_list() == ["Brandon League", "Sum Batter"]


def test_career_page_is_one_player(read_lines):
    lines = read_lines("""\
        Season,Age,Team,AB,H
        2023,24,NYY,100,30
        2024,25,2TM,90,29
        2024,25,NYY,60,20
        2024,25,BOS,30,9
        2 Yrs,,,190,59
        162 Game Avg,,,600,186
        NYY (2 Yrs),,,160,50
    """)
    assert lines.select("name", "season", "ab").rows() == [
        ("lines", 2023, 100),
        ("lines", 2024, 90),
    ]


@pytest.mark.parametrize("header", ["Date", "Game"])
def test_game_log_is_summed(read_lines, header):
    lines = read_lines(f"{header},Name,AB,H\n1,A,4,1\n1,B,3,0\n2,A,4,1\n2,A,4,1")
    assert lines.select("name", "ab").rows() == [("A", 12), ("B", 3)]


def test_game_logs_in_several_files_are_summed(write_file):
    paths = [
        write_file("Date,Name,AB,H\n4/1,A,4,1\n4/2,A,3,1", "april.csv"),
        write_file("Date,Name,AB,H\n5/1,A,5,1", "may.csv"),
    ]
    assert load_dataset(paths).get_table("batting")["ab"].sum() == 12


def test_game_log_without_names_is_one_player(read_lines):
    lines = read_lines("Date,Team,AB,H\n2024-04-01,X,4,1\n2024-04-02,X,3,2\n,,7,3")
    assert lines.select("name", "ab").rows() == [("lines", 7)]


def test_levels_of_one_organization_are_stints(read_lines):
    assert read_lines("Name,Team,Level,AB,H\nA,X,AA,10,3\nA,X,AAA,20,3")["ab"].to_list() == [30]


def test_merged_name_cells_are_rejected(read_lines):
    with pytest.raises(InputError, match="row 3, column 'Name': '' is empty"):
        read_lines("Name,Season,AB,H\nA,2023,10,3\n,2024,20,4\nB,2023,10,3")


def test_unexplained_repetition_of_names_is_rejected(read_lines):
    rows = "".join(f"{name},{ab},1\n" for ab in (3, 4, 5) for name in "ABC")
    with pytest.raises(InputError, match=r"row 5: 'A'.*Add a Season, Date or ID column"):
        read_lines("Name,AB,H\n" + rows)


def test_identifier_of_two_names_is_rejected(read_lines):
    with pytest.raises(InputError, match="row 3: the player_id '1' of 'B'"):
        read_lines("ID,Name,AB,H\n1,A,9,3\n1,B,8,3")


def test_seasons_and_roles_share_generated_identifiers(write_file):
    paths = [
        write_file(HEADER + "José Peña,25,X,9,3\nJosé Peña,31,Y,8,3", "first.csv"),
        write_file(HEADER + '"Pena, Jose",32,Y,7,3', "second.csv"),
        write_file("Name,Age,IP,SO\nJOSE PENA,32,5,4", "pitching.csv"),
    ]
    dataset = load_dataset({2023: paths[0], 2024: paths[1:]})
    younger, older, older_again = dataset.get_table("batting")["player_id"]
    assert younger != older == older_again == dataset.get_table("pitching")["player_id"][0]
    assert dataset.paths == tuple(paths)


def test_season_label(write_file):
    path = write_file("Name,Season,AB,H\nA,2023,9,3")
    assert load_dataset(f"2023={path}").get_table("batting")["season"][0] == 2023
    with pytest.raises(InputError, match="contradicts the label 2024="):
        load_dataset(f"2024={path}")


def test_repeated_source_counts_once(write_file):
    first, copy = (write_file(HEADER + STINTS, name) for name in ("first.csv", "copy.csv"))
    assert load_dataset([first, first, copy]).get_table("batting")["ab"].sum() == 90


def test_sources_contribute_different_columns(write_file):
    standard = write_file("ID,Name,PA,AB,H\n1,A,10,9,3", "standard.csv")
    advanced = write_file("ID,Name,PA,wOBA,xwOBA\n1,A,10,.3,.4", "advanced.csv")
    lines = load_dataset([standard, advanced]).get_table("batting")
    assert lines.select("pa", "h", "xwoba").rows() == [(10, 3, 0.4)]


@pytest.mark.parametrize("team", ["", "Yankees"])
def test_two_sites_describe_the_same_players(write_file, team):
    counts = "".join(f"{index},Batter {index},NYY,{index + 20},5\n" for index in range(5))
    rates = "".join(f"60{index},Batter {index},{team},{index + 20},.3,.4\n" for index in range(5))
    paths = [
        write_file("ID,Name,Team,PA,H\n" + counts + "7,Batter 7,- - -,30,5", "counts.csv"),
        write_file("ID,Name,Team,PA,wOBA,xwOBA\n" + rates + f"607,Batter 7,{team},30,.3,.4"),
    ]
    lines = load_dataset(paths).get_table("batting")
    assert lines.select("player_id", "team", "pa", "h", "xwoba").rows() == [
        *((str(index), "NYY", index + 20, 5, 0.4) for index in range(5)),
        ("7", "- - -", 30, 5, 0.4),
    ]


def test_season_line_beside_another_sources_stints_counts_once(write_file):
    paths = [write_file(HEADER + STINTS), write_file("Name,Age,AB,H\nA,25,90,29", "season.csv")]
    assert load_dataset(paths).get_table("batting")["ab"].to_list() == [60, 30]


def test_team_files_give_a_traded_players_stints(write_file):
    paths = [write_file(HEADER + row, f"{row[5:8]}.csv") for row in STINTS.split()]
    assert load_dataset(paths).get_table("batting")["ab"].to_list() == [60, 30]


def test_unlabelled_seasons_are_rejected(write_file):
    paths = [write_file(f"Name,AB,H\nA,{ab},3\nB,{ab},2", f"{ab}.csv") for ab in (8, 9)]
    with pytest.raises(InputError, match='data="2024=PATH"'):
        load_dataset(paths)


def test_people_table_describes_lines(write_file):
    lines = write_file("ID,Season,AB,H\n7,2024,9,3")
    people = write_file("ID,Name,Pos,Born\n7,Batter 1,C,2000-01-05", "people.csv")
    dataset = load_dataset([lines, people])
    assert dataset.get_table("batting")["position"].to_list() == ["C"]
    assert dataset.get_table("people").select("name", "birth_year").rows() == [("Batter 1", 2000)]


ROWS = "A,25,TOT,90,29\n" + STINTS + "A,31,SEA,7,1\nB,20,X,5,1\nB,20,X,6,1\nC,22,X,3,0"


@given(st.permutations(ROWS.split("\n")))
def test_row_order_changes_no_identifier(rows):
    frame = pl.read_csv((HEADER + "\n".join(rows)).encode())
    lines = load_dataset(frame).get_table("batting")
    totals = dict(lines.group_by("player_id").agg(pl.sum("ab")).rows())
    assert totals == {"a": 7, "a.2": 90, "b": 6, "b:2": 5, "c": 3}
