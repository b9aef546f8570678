import polars as pl
import pytest
from leagues import simulate_league

import truetalent as tt


def test_summary_agrees_with_the_other_commands():
    rows = tt.get_player_summary("Aaron Judge").to_polars()
    assert rows["season"].to_list() == list(range(2016, 2027))
    season, projection = rows.filter(season=2022), rows.filter("is_projection")
    talent = tt.estimate_talent(player="Aaron Judge", season=2022).to_polars()
    assert season["estimate"][0] == pytest.approx(talent["estimate"][0])
    assert season["war"][0] == pytest.approx(
        tt.compute_war(player="Aaron Judge", season=2022).to_polars()["war"][0]
    )
    assert projection["estimate"][0] == pytest.approx(
        tt.project_season(player="Aaron Judge").to_polars()["woba"][0]
    )


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("Shohei Ohtani", {"batting", "pitching"}),
        ("Babe Ruth", {"batting", "pitching"}),
        ("Greg Maddux", {"pitching"}),
        ("Ichiro Suzuki", {"batting"}),
        ("gibsojo99", {"batting"}),
    ],
)
def test_roles_fit_80_columns(name, roles):
    result = tt.get_player_summary(name)
    assert set(result.to_polars()["role"]) == roles
    assert max(map(len, result.format_text().split("\n"))) <= 80


def test_percentile_is_high_where_lower_is_better():
    ranks = tt.get_player_summary("martipe02", season=2000).details["pitching_latest"].to_polars()
    assert ranks.filter(pl.col("stat").is_in(["fip", "k_pct"]))["percentile"].min() > 98


def test_roster_without_seasons(tmp_path):
    result = tt.get_player_summary("batter 3", data=simulate_league(0, 12)[0].drop("season"))
    assert result.to_polars().select("name", "is_projection").rows() == [("Batter 3", False)]
    result.plot(tmp_path / "career.png")


def test_update_is_ranked_against_the_league_and_used_in_comparisons():
    counts = {"AB": 100, "H": 40, "2B": 8, "3B": 0, "HR": 12, "BB": 15, "SO": 20}
    update = pl.DataFrame({"Name": ["Steven Kwan"]} | counts)
    ranks = tt.get_player_summary("Steven Kwan", update=update).details["batting_latest"]
    assert 60 < ranks.to_polars()["percentile"][0] < 99
    assert "Kwan 2026" in tt.compare_players("Steven Kwan", "Juan Soto", update=update).title
