import polars as pl
import pytest

from truetalent.errors import InputError
from truetalent.readers.tables import describe_repeated_totals, read_table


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
