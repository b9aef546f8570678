import pytest

import truetalent as tt

COUNTS = ("pa", "ab", "r", "h", "doubles", "triples", "hr", "bb", "so", "hbp", "sf", "ibb")
USAGE = ("g", "rbi", "sb", "cs", "sh", "gidp")


@pytest.mark.parametrize("selection", [{"min_trials": 502}, {"team": "SEA", "min_trials": 100}])
def test_recognized_players_are_estimated_within_their_league(selection):
    lines = tt.load_stats(season=2024, **selection).to_polars().select("name", *COUNTS, *USAGE)
    actual = tt.estimate_talent(data=lines, stat="obp").to_polars()
    expected = tt.estimate_talent(season=2024, stat="obp").to_polars()
    rows = actual.join(expected, on=["name", "trials"])
    assert rows.height == actual.height == lines.height
    # A traded player's stints, and so his parks, are merged in the file.
    rows = rows.filter(~rows["team"].str.contains("/"))
    assert rows["estimate"].to_numpy() == pytest.approx(rows["estimate_right"], abs=0.001)
