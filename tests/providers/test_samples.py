"""Third parties' files against their known totals."""

import polars as pl
import pytest

from truetalent.data.lines import merge_stints, select_stints
from truetalent.errors import InputError
from truetalent.providers.generic_table import describe_repeated_totals, read_table
from truetalent.providers.sources import load_dataset

SUMMED_COLUMNS = (
    *("pa", "ab", "h", "hr", "bb", "so", "outs"),
    *("wins", "losses", "home_wins", "home_losses"),
)


@pytest.mark.parametrize("directory", ["samples", "samples/set2"])
def test_baseball_files_give_their_totals(shared_directory, subtests, directory):
    expectations = pl.read_csv(shared_directory / directory / "expected.csv")
    for row in expectations.filter(~pl.col("role").is_in(["shrink", "rejected"])).to_dicts():
        with subtests.test(file=row["file"], role=row["role"]):
            lines = select_stints(
                load_dataset(shared_directory / directory / row["file"]), row["role"]
            )
            lines = lines if row["role"] == "teams" else merge_stints(lines, row["role"])
            expected = {name: row[name] for name in SUMMED_COLUMNS if row[name] is not None}
            assert lines.height == row["rows"]
            assert {name: lines[name].sum() for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bref_value_batting_2007.csv", "H, 2B, 3B, HR, BB, SO"),
        ("ncaa_batting_2013_misaligned.csv", "row 2, column 'AB': '0.306'"),
        ("set2/softball_season_2025.csv", "row 2.*H is 2, but Batting Avg × AB is 1"),
    ],
)
def test_unusable_files_are_rejected(shared_directory, name, message):
    with pytest.raises(InputError, match=message):
        load_dataset(shared_directory / "samples" / name)


def test_ncaa_blanks_are_zeros(shared_directory):
    lines = load_dataset(shared_directory / "samples/ncaa_pitching_2013.csv").get_table("pitching")
    assert lines.select("gs", "h", "hr", "so").null_count().row(0) == (0, 0, 0, 0)


def test_basketball_file_keeps_its_rows(shared_directory):
    table = read_table(shared_directory / "samples/nba_totals_2025.csv", required=["FT", "FTA"])
    assert (table.frame.height, table.frame["FT"].sum()) == (86, 8150)
    assert describe_repeated_totals(table).startswith("17 multi-team total rows")
