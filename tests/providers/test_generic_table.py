import polars as pl
import pytest

from truetalent.errors import InputError
from truetalent.providers.generic_table import describe_repeated_totals, read_table


def test_table_keeps_its_own_rows_and_columns(write_file):
    path = write_file("""\
        Free throws

        Code;Player;Made;Tries;Share
        007;Shooter 1;900;1.200;0,75
        008;Shooter 2;0;0;
        ;Total;900;1.200;0,75
        Source: the scorebook
    """)
    table = read_table(path, required=["made", "TRIES"])
    assert table.frame.select("Code", "Made", "Share").rows() == [
        ("007", 900, 0.75),
        ("008", 0, None),
    ]
    assert table.parse_counts(table.find_column("tries")).to_list() == [1200, 0]
    assert table.row_numbers.to_list() == [4, 5]
    assert table.log == (
        "Skipped rows 1, 2: above the header.",
        "Dropped row 7: note.",
        "Dropped row 6: total.",
    )


def test_frame_keeps_its_types():
    frame = pl.DataFrame({"id": ["1", "b"], "made": [1, 2], "tags": [[1], []]})
    assert read_table(frame, required=["made"]).frame.equals(frame)


def test_last_row_without_counts_is_data(write_file):
    table = read_table(write_file("Player,Team,FT,FTA\nA,X,1,2\nB,Y,,"), required=["FT", "FTA"])
    assert table.frame["Player"].to_list() == ["A", "B"]


def test_row_named_like_a_total_is_data(write_file):
    content = "Store,Sales,Visits\nNorth,50,900\nSouth,40,800\nTotal Sports,3,70"
    assert read_table(write_file(content), required=["Sales", "Visits"]).frame.height == 3


def test_unlabelled_total_is_dropped(write_file):
    content = "Player,FT,FTA\nA,5,9\nB,4,8\nC,3,7\n,12,24"
    assert read_table(write_file(content), required=["FT", "FTA"]).frame.height == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Player,FT,Tries\nA,1,2", "no column 'FTA'. Choose from: 'Player', 'FT', 'Tries'"),
        ("FT,FTA,FTA\n1,2,3", "row 2, column 'FTA': '3' differs"),
    ],
)
def test_absent_or_ambiguous_column_is_rejected(write_file, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write_file(content), required=["FT", "FTA"])


@pytest.mark.parametrize(("stints", "is_repeated"), [("A,X,1\nA,Y,2", True), ("B,X,1", False)])
def test_totals_beside_their_stints_are_reported(write_file, stints, is_repeated):
    table = read_table(write_file(f"Player,Team,FT\nA,2TM,3\n{stints}"), required=["FT"])
    assert (describe_repeated_totals(table) is not None) == is_repeated


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,5,9\nB,4,8\ntotal,2,7", ["A", "B", "total"]),
        ("A,5,9\ntotal,2,7\nB,4,8", ["A", "total", "B"]),
        ("A,5,9\nB,4,8\nTotal,9,17", ["A", "B"]),
        ("Total,9,17\nA,5,9\nB,4,8", ["A", "B"]),
        ("A,5,9\nB,4,8\nTotal,,", ["A", "B"]),
        ("A,5,9\nB,4,8\nSubtotal,9,17\nC,1,2\nSubtotal,1,2\nTotal,10,19", ["A", "B", "C"]),
        ("A,5,9\nB,3,7\nLeague Average,4,8", ["A", "B"]),
        ("A,5.5,1.2\nB,4.5,1.4\nTotal,5.0,0.9", ["A", "B"]),
    ],
)
def test_labelled_total_is_dropped_only_if_it_summarizes(write_file, rows, expected):
    table = read_table(write_file(f"Page,X,Y\n{rows}"), required=["X", "Y"])
    assert table.frame["Page"].to_list() == expected
    assert any(entry.startswith("Kept row") for entry in table.log) == ("total" in expected)
