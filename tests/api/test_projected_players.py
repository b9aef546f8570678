"""`simulate` and `compare` for a season that is yet to be played."""

import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import truetalent as tt

UPDATE = Path(__file__).parents[2] / "docs" / "examples" / "hot_start.csv"


def index_rows(result):
    return result.to_polars().rows_by_key("stat", named=True, unique=True)


@pytest.mark.parametrize(
    ("name", "update", "stats"),
    [
        ("Bobby Witt", None, ["pa", "hr", "sb", "war"]),
        ("Tarik Skubal", None, ["outs", "so", "w", "war"]),
        ("Julio Rodriguez", UPDATE, ["pa", "hr", "sb", "war"]),
    ],
)
def test_draws_average_to_the_projection(name, update, stats):
    projected = tt.project_season(player=name, update=update).to_polars()
    result = tt.simulate_season(name, season=2026, update=update)
    rows = index_rows(result)
    for stat in stats:
        assert rows[stat]["mean"] == pytest.approx(projected[stat].item())
        assert result.fits[stat].mean() == pytest.approx(projected[stat].item(), rel=0.04)
    assert rows[stats[0]]["lower"] < 0.9 * rows[stats[0]]["upper"]


def test_milestones_count_the_season_so_far():
    result = tt.simulate_season("Aaron Judge", update=UPDATE, stat="hr", pa=500)
    assert result.frame.select("stat", "observed").row(0) == ("hr", 12)
    assert set(result.fits["pa"].ravel()) == {500}
    assert any(f"60: {np.mean(result.fits['hr'] >= 48):.0%}" in note for note in result.notes)
    assert pickle.loads(pickle.dumps(result)).plot().axes[0].has_data()


def test_comparison_follows_playing_time():
    names = ("Steven Kwan", "Aaron Judge")
    before = index_rows(tt.compare_players(*names, season=2026))
    assert before["hr"]["probability_better"] < 0.1 < 0.9 < before["so"]["probability_better"]
    injured = pl.DataFrame({"Name": ["Aaron Judge"], "PA": [50]})
    after = index_rows(tt.compare_players(*names, playing_time=injured))
    assert after["pa"]["second"] == 50
    assert after["hr"]["probability_better"] > 0.75
    assert after["woba"]["difference"] == pytest.approx(before["woba"]["difference"])


def test_batter_and_pitcher_are_compared_in_war():
    result = tt.compare_players("Aaron Judge 2026", "Tarik Skubal 2026")
    assert list(index_rows(result)) == ["war"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Babe Ruth", {"season": 2026}, "no batting or pitching line"),
        ("Aaron Judge", {"season": 2026, "prior": "daub"}, "`prior` does not apply"),
        ("Aaron Judge", {"season": 2026, "method": "dirichlet"}, "multi-season, marcel"),
        ("Aaron Judge", {"season": 2025, "method": "marcel"}, "yet to be played"),
        ("Aaron Judge", {"season": 2025, "blend": UPDATE}, "`blend` does not apply"),
    ],
)
def test_inapplicable_option_is_refused(name, options, message):
    with pytest.raises(tt.TrueTalentError, match=message):
        tt.simulate_season(name, **options)
