import pytest

import truetalent as tt
from truetalent.data.team_index import find_teams

CODES = {
    "SF": "SFN", "CWS": "CHA", "WSH": "WAS", "KC": "KCA", "SD": "SDN", "TB": "TBA", "az": "ARI",
    "OAK": "ATH", "Angels": "LAA", "Los Angeles Angels": "LAA",
}  # fmt: skip


@pytest.mark.parametrize(("query", "expected"), CODES.items())
def test_usual_codes_find_one_team(query, expected):
    assert find_teams(tt.load_dataset(), query).filter(season=2025)["team"].to_list() == [expected]


def test_row_filter_accepts_a_usual_code():
    teams = tt.load_stats(season=2025, team="SF").to_polars()["team"]
    assert teams.len() > 20
    assert teams.str.contains("SFN").all()
