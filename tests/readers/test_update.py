import polars as pl
import pytest

import truetalent as tt
from truetalent.readers.update import apply_update

COUNTS = {"AB": 100, "H": 40, "2B": 8, "3B": 0, "HR": 12, "BB": 15, "SO": 20}


def match_rows(**columns):
    dataset = apply_update(tt.load_dataset(), pl.DataFrame(columns | COUNTS))
    rows = dataset.get_table("batting").filter(season=dataset.season_in_progress)
    return rows["player_id"].to_list(), " ".join(dataset.notes)


def test_names_match_and_newcomers_are_listed():
    player_ids, notes = match_rows(Name=["Ronald Acuna Jr.", "Will Smith", "Batter 1", "Babe Ruth"])
    assert player_ids[:2] == ["acunaro01", "smithwi05"]
    assert "ruthba01" not in player_ids
    assert "Unmatched" in notes
    assert "Babe Ruth, Batter 1" in notes


@pytest.mark.parametrize(
    "columns", [{"Age": [35, 23]}, {"Team": ["LAD", "ATH"], "PlayerId": [1, 2]}]
)
def test_namesakes_match_by_age_or_team(columns):
    player_ids, _ = match_rows(Name=["Max Muncy"] * 2, **columns)
    assert player_ids == ["muncyma01", "muncyma02"]


def test_ambiguous_row_is_listed_and_not_matched():
    player_ids, notes = match_rows(Name=["Max Muncy"])
    assert not player_ids[0].startswith("muncyma")
    assert "Ambiguous" in notes


def test_identifier_wins_over_the_name():
    player_ids, _ = match_rows(Name=["A. Judge"], **{"Player-additional": ["judgeaa01"]})
    assert player_ids == ["judgeaa01"]


def test_hot_start_moves_talent_a_little():
    update = pl.DataFrame({"Name": ["Steven Kwan"]} | COUNTS)
    before = tt.estimate_talent(player="Steven Kwan").to_polars().row(0, named=True)
    after = tt.estimate_talent(update=update).to_polars().row(0, named=True)
    assert after["season"] == 2026
    assert (
        before["estimate"]
        < after["estimate"]
        < before["estimate"] + 0.4 * (after["observed"] - before["estimate"])
    )
