import pickle

import polars as pl
import pytest
from leagues import simulate_league
from major_league_files import select_major_league_lines

import truetalent as tt
from truetalent.providers.major_leaguers import recognize_major_leaguers


@pytest.fixture(scope="module")
def leaders():
    return select_major_league_lines("batting", 2019, 502).drop("player_id", "season", "team")


def test_season_and_teams_are_inferred(leaders):
    recognition = pickle.loads(pickle.dumps(recognize_major_leaguers(tt.load_dataset(leaders))))
    rows = recognition.dataset.get_table("batting")
    assert rows.filter(name="Mike Trout").select("season", "team").row(0) == (2019, "LAA")
    totals = (
        dataset.get_table("batting").filter(season=2019)["h"].sum()
        for dataset in (recognition.combined, tt.load_dataset())
    )
    assert len(set(totals)) == 1
    assert recognize_major_leaguers(recognition.combined) is None


def test_at_bats_alone_give_the_season(leaders):
    recognition = recognize_major_leaguers(tt.load_dataset(leaders.select("name", "ab", "h")))
    assert recognition.dataset.list_seasons() == [2019]


def test_known_names_with_other_playing_time_are_another_league():
    reserves = select_major_league_lines("batting", 2019, 20).filter(pl.col("pa") < 100)
    minor_league = reserves.drop("player_id").with_columns(pl.col("pa", "ab") + 300)
    assert recognize_major_leaguers(tt.load_dataset(minor_league)) is None


def test_unknown_names_are_not_recognized():
    assert recognize_major_leaguers(tt.load_dataset(simulate_league(1, 30)[0])) is None
