"""A header only proposes a meaning, and the values confirm it."""

import json

import polars as pl
import pytest

from truetalent.errors import InputError
from truetalent.providers.sources import load_dataset


def test_run_values_are_neither_position_nor_league(write_file):
    content = "Name,PA,AB,H,Pos,Lg\nA,12,10,3,1.0,2.2"
    for source in (write_file(content), pl.read_csv(content.encode())):
        lines = load_dataset(source).get_table("batting")
        assert lines.select("position", "league").row(0) == (None, None)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name,ip,r,er,ra\nA,60,25,22,48", {"r": 25}),
        ("Name,ip,r,ra\nA,60,25,48", {"r": 25}),
        ("Name,ip,r,er,ra\nA,60,3,22,25", {"r": 25}),
        ("Name,ip,er,ra\nA,160,62,0\nB,150,70,2", {"r": None, "er": 62}),
        ("Name,IP,H,RA\nA,60,50,4.35", {"r": None}),
        ("Name,Date,p_ipouts,p_h,p_w,win,wp\nA,20240501,18,4,5,1,0", {"w": 0, "bb": 5}),
        ("Name,G,IP,H,W\nA,10,60,50,25", {"w": None}),
        ("Name,ip,ipf,k\nA,60,2,50", {"outs": 182}),
        ("Name,p_total_pa,p_total_hits,p_out\nA,200,45,140", {"bf": 200, "h": 45, "outs": 140}),
        ("Name,IP,H,WHIP\nA,60,50,1.20", {"bb": 22}),
        ("Name,IP,K/7\nA,70,7.0", {"so": 70}),
        ("Name,IP,SO,GF\nA,70,7,30", {"gf": 30}),
        ("Name,IP,K,H/AB,R,HR\nA,70,60,0/0,0,0", {"so": 60, "hr": None, "r": None}),
    ],
)
def test_values_choose_the_pitching_column(write_file, content, expected):
    lines = load_dataset(write_file(content)).get_table("pitching")
    assert lines.select(list(expected)).row(0, named=True) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,ab,h,d,t\n1,100,30,6,1", {"doubles": 6, "triples": 1}),
        ("Name,B,T,AB,H\nA,L,R,100,30", {"triples": None}),
        ("Name,H/AB,HR\nA,30/100,4\nB,0,0", {"h": 30, "ab": 100}),
        ("Name,AB,AVG\nA,200,285", {"h": 57}),
        ("Name,PA,AB,H,BB,IBB,HBP\nA,120,100,30,12,5,3", {"bb": 17}),
        ("Name,PA,AB,H,BB,IBB,HBP\nA,115,100,30,12,5,3", {"bb": 12}),
        ("Name,PA,AB,H,BB,IBB\nA,120,100,30,12,1", {"bb": 12}),
    ],
)
def test_values_choose_the_batting_column(read_lines, content, expected):
    assert read_lines(content).select(list(expected)).row(0, named=True) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name,AB,1B,2B,3B,HR\nA,10,8,3,1,0", "row 2.*H 12 exceeds AB 10"),
        ("Name,AB,AVG,HR\nA,10,.200,3", "HR 3 exceeds H 2"),
        ("Name,AB,AVG\nA,10,1.5", "H 15 exceeds AB 10"),
        ("Name,PA,K%,BB%\nA,10,80%,40%", "exceeds PA 10"),
        ("Name,IP,R,ERA\nA,9,2,5.00", "ER 5 exceeds R 2"),
        ("Name,IP,ERA\nA,9,-5.00", "out of range"),
        ("Name,AB,R,H,AVG\nA,100,30,12,.300\nB,90,27,9,.300", "row 2.*H is 12, but AVG × AB is 30"),
        ("Name,AB,H,2B,3B,HR,SLG\nA,100,30,1,9,6,.400", "lines up"),
    ],
)
def test_contradiction_is_refused(write_file, content, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write_file(content))


def test_one_disagreeing_row_is_kept_and_listed(write_file):
    path = write_file("Name,AB,H,AVG\nA,100,30,.300\nB,100,25,.250\nC,100,12,.210")
    assert "Kept row 4: counts disagree." in load_dataset(path).reading_log


def test_seven_inning_era(write_file):
    path = write_file("Name,IP,H,R,ERA\nA,70,60,30,2.00")
    assert '`column="era7=ERA"`' in load_dataset(path).notes[1]
    assert load_dataset(path, column="era7=ERA").get_table("pitching")["er"][0] == 20
    dataset = load_dataset(write_file("Name,IP,ER,ERA\nA,70,20,2.00"))
    assert dataset.get_table("pitching")["reported_era"][0] == pytest.approx(18 / 7)
    assert "per seven innings" in dataset.notes[0]


def test_birth_after_the_season_gives_no_age(write_file):
    dataset = load_dataset(write_file("Name,Year,Born,AB,H\nA,2024,2095-01-01,9,3"))
    assert dataset.get_table("batting")["age"][0] is None
    assert "people" not in dataset.loaders or not dataset.get_table("people")["birth_year"].count()
    assert "row 2: the age is impossible" in dataset.notes[-1]


def test_age_on_the_day_of_download_is_counted_back(read_lines):
    lines = read_lines("Name,Year,Age,AB,H\nA,2021,30,9,3\nA,2024,30,9,2")
    assert lines.select("player_id", "age").rows() == [("a", 27), ("a", 30)]


def test_nested_names_belong_to_their_parents(read_lines):
    record = {
        "sport": {"id": 1, "name": "Baseball"},
        "position": {"name": "Outfielder", "abbreviation": "RF"},
        "team": {"id": 5, "name": "Team A"},
        "player": {"id": 7, "fullName": "Batter 1"},
        "stat": {"atBats": 9, "hits": 3},
    }
    lines = read_lines(json.dumps([record])).select("player_id", "name", "team", "position")
    assert lines.row(0) == ("7", "Batter 1", "Team A", "RF")


@pytest.mark.parametrize(
    "suffix",
    [" NYY - RF", " (Batter) NYY - RF,Util DTD", " (NYY - RF)", " RF | NYY", ", NYY RF IL10"],
)
def test_fantasy_name_cell(read_lines, suffix):
    lines = read_lines(f'Name,AB,H\n"Batter One Jr.{suffix}",9,3')
    assert lines.select("name", "team", "position").row(0) == ("Batter One Jr.", "NYY", "RF")


@pytest.mark.parametrize(
    "dates",
    [
        ("2023-05-01", "2024-05-01"),
        ("5/1/23", "5/1/24"),
        ("20230501", "20240501"),
        ("1 May 2023", "1-May-24"),
        ("2023-05", "May 2024"),
    ],
)
def test_dates_give_seasons(read_lines, dates):
    lines = read_lines(f"Date,Name,AB,H\n{dates[0]},A,4,2\n{dates[1]},A,4,1")
    assert lines.select("season", "h").rows() == [(2023, 2), (2024, 1)]


def test_game_number_is_not_a_season(read_lines):
    assert read_lines("Game,Name,AB,H\n2023,A,4,2\n2024,A,4,1")["season"].to_list() == [None]


SPLITS = {"vs L": 200, "vs R": 504, "Home": 350, "Away": 354, "RISP": 150, "Total": 704}


@pytest.mark.parametrize("headers", ["Name,Split", "ID,Kind"])
@pytest.mark.parametrize("stop", [2, 3, 4, 5, 6])
def test_overlapping_splits_count_once(read_lines, headers, stop):
    rows = "".join(f"A,{label},{pa},{pa // 4}\n" for label, pa in list(SPLITS.items())[:stop])
    assert read_lines(f"{headers},PA,H\n{rows}")["pa"].to_list() == [704]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ID,Split,AB,H\n1,Ahead,90,30\n1,Two outs,80,20", "may overlap"),
        ("ID,AB,H\n" + "".join(f"1,{ab},9\n" for ab in (90, 70, 50, 31, 20)), "repeat"),
        ("Date,Name,AB,H\n5/1/24,A,90,20\n6/1/24,A,180,50\n7/1/24,A,260,70", "running totals"),
    ],
)
def test_rows_that_may_overlap_are_refused(read_lines, content, message):
    with pytest.raises(InputError, match=message):
        read_lines(content)


def test_game_in_two_logs_counts_once(write_file):
    april = "Date,Name,AB,H\n2024-04-01,A,4,1\n2024-04-01,A,4,1\n"
    paths = [write_file(april, "april.csv"), write_file(april + "2024-05-01,A,3,1")]
    assert load_dataset(paths).get_table("batting")["ab"].sum() == 11


def test_postseason_table_alone_gives_lines(read_lines):
    header = "yearID,round,playerID,teamID,lgID,AB,H\n"
    lines = read_lines(header + "2024,ALCS,a01,NYA,AL,20,5\n2024,WS,a01,NYA,AL,18,4")
    assert lines.select("player_id", "ab").rows() == [("a01", 38)]
