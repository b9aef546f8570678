import pytest

from truetalent.errors import InputError
from truetalent.providers.projection_files import read_projections


def test_scored_layout(write_file):
    path = write_file("system,role,season,player_id,playing_time,rate\nS,batting,2020,a01,55.5,0.3")
    rows = read_projections(path).select("system", "role", "season", "player_id", "rate").rows()
    assert rows == [("S", "batting", 2020, "a01", 0.3)]


def test_batting_export_with_fractional_counts(write_file):
    content = "Name,Team,PA,AB,H,2B,3B,HR,BB,HBP\nBatter 1,NYY,112.5,100,30.5,6,0.5,4,9,1"
    row = read_projections(f"2024={write_file(content, 'steamer.csv')}").row(0, named=True)
    points = 0.69 * 9 + 0.72 + 0.88 * 20 + 1.25 * 6 + 1.58 * 0.5 + 2.03 * 4
    assert (row["system"], row["season"], row["playing_time"]) == ("steamer", 2024, 112.5)
    assert row["rate"] == pytest.approx(points / 110)


@pytest.mark.parametrize(("other", "innings"), [("60.7", 50.1), ("60.2", 50 + 1 / 3)])
def test_innings_notation_is_inferred_from_the_column(write_file, other, innings):
    rows = read_projections(write_file(f"Name,IP,HR,BB,SO\nA,50.1,5.5,20,40\nB,{other},5,20,40"))
    assert rows["playing_time"][0] == pytest.approx(innings)
    assert rows["rate"][0] == pytest.approx((13 * 5.5 + 60 - 80) / innings)


def test_missing_count_is_named(write_file):
    with pytest.raises(InputError, match="lacks the projected doubles, triples"):
        read_projections(write_file("Name,AB,H,HR,BB\nBatter 1,100,30,4,9"))


def test_published_projections(shared_directory):
    assert read_projections(shared_directory / "published/projections.csv").height == 75_300
