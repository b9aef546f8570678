"""Replays of past seasons through `update`, with some of their columns and players."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.providers.update import apply_update
from truetalent.roles import COUNTS, PLAY_COUNTS, PLAYING_TIME

RATES = {
    "batting": ("avg", "obp", "slg", "ops", "woba", "k_pct", "bb_pct"),
    "pitching": ("era", "whip", "k_pct", "bb_pct"),
}
# The limits are about what the league's own rate moves between two seasons.
BIAS_LIMITS = {
    "batting": {"avg": 0.004, "obp": 0.004, "woba": 0.004},
    "pitching": {"era": 0.12, "whip": 0.025},
}


def compute_bias(rows, expected, column, weight):
    joined = rows.join(expected, on="player_id", suffix="_expected")
    error = pl.col(column) - pl.col(f"{column}_expected")
    return joined.select((error * pl.col(weight)).sum() / pl.col(weight).sum()).item()


def replay_season(role, season, columns, player_share=1.0, seed=0):
    lines = tt.load_stats(season=season, role=role).to_polars().sort("player_id")
    lines = lines.sample(fraction=player_share, seed=seed)
    update = lines.select("player_id", "name", "season", *columns)
    return apply_update(tt.load_dataset(), update, role=role)


@pytest.mark.parametrize("role", COUNTS)
def test_replay_with_all_columns_equals_the_builtin_result(role):
    update = tt.load_stats(season=2025, role=role).to_polars()
    for command in (tt.project_season, tt.estimate_talent):
        replayed, expected = (
            command(role=role, update=given).to_polars().sort("player_id")
            for given in (update, None)
        )
        assert_frame_equal(replayed, expected, rel_tol=1e-6)


@pytest.mark.parametrize(
    ("role", "season", "player_share"),
    [("batting", 2025, 1), ("batting", 2018, 0.5), ("pitching", 2025, 1), ("pitching", 2013, 0.5)],
)
def test_random_columns_and_players_add_no_bias(role, season, player_share):
    generator, time = np.random.default_rng(season), PLAYING_TIME[role]
    candidates = [
        name for name in (*COUNTS[role], *RATES[role]) if name not in (time, *PLAY_COUNTS)
    ]
    columns = [time, *generator.choice(candidates, generator.integers(4, 10), replace=False)]
    dataset = replay_season(role, season, columns, player_share, season)
    listed = dataset.get_table(role).filter(season=season)
    projected, expected = (
        tt.project_season(season=season + 1, role=role, data=data)
        .to_polars()
        .join(listed, on="player_id", how="semi")
        for data in (dataset, None)
    )
    for stat, limit in BIAS_LIMITS[role].items():
        assert abs(compute_bias(projected, expected, stat, time)) < limit, (stat, columns)
    assert projected[time].sum() == pytest.approx(expected[time].sum(), rel=0.05)
    valued, expected = (
        tt.compute_war(season=season, role=role, data=data)
        .to_polars()
        .join(listed, on="player_id", how="semi")
        for data in (dataset, None)
    )
    for column in ("war", "talent_war"):
        # A tenth of a win for each of the league's 300 full-time players in the role.
        assert abs(valued[column].sum() - expected[column].sum()) < 30 * player_share**0.5


def test_file_without_walks_leaves_averages_unbiased():
    dataset = replay_season("batting", 2025, "g pa ab h hr r rbi sb".split())
    talent, expected = (
        tt.estimate_talent(stat="avg", data=data).to_polars() for data in (dataset, None)
    )
    assert abs(compute_bias(talent, expected, "estimate", "trials")) < 0.001
    assert dataset.get_table("batting").filter(season=2025)["bb"].count() == 0


def project_batter(**columns):
    update = pl.DataFrame({"Name": ["Steven Kwan"], "G": 45, "PA": 200} | columns)
    return tt.project_season(update=update, player="Steven Kwan").to_polars().row(0, named=True)


def test_rates_are_the_same_evidence_as_their_counts():
    counts = {"AB": 177, "H": 62, "2B": 14, "3B": 1, "HR": 6, "BB": 20, "SO": 16, "HBP": 2, "SF": 1}
    rates = {"HR": 6, "BB%": "10.0%", "K%": "8.0%", "AVG": 0.350, "OBP": 0.420, "SLG": 0.542}
    expected, projected = project_batter(**counts), project_batter(**rates)
    for stat in ("avg", "obp", "slg"):
        assert projected[stat] == pytest.approx(expected[stat], abs=0.001)
    # The other rates contradict this AVG, which must still count.
    assert project_batter(**rates | {"AVG": 0.281})["avg"] < projected["avg"]
    assert project_batter(AVG=0.281)["avg"] < project_batter(AVG=0.401)["avg"] - 0.01


def test_steals_count_without_other_columns():
    slow, fast = (project_batter(AB=180, H=50, HR=4, SB=steals) for steals in (0, 30))
    assert fast["sb"] > 2 * slow["sb"]
    assert slow["position"] == "LF"


def test_impossible_rate_is_refused():
    with pytest.raises(tt.TrueTalentError, match=r"OBP of 'Steven Kwan', 1\.5"):
        project_batter(AB=180, H=50, OBP=1.5)


def test_remaining_playing_time_follows_the_pace_and_sums_to_the_remainder():
    lines = tt.load_stats(season=2024).to_polars().filter(pl.col("pa") > 0)
    half = lines.select("player_id", "name", "season", pl.col("g", "pa", "ab", "h") // 2)
    rows = tt.project_season(update=half).to_polars()
    assert rows["pa"].sum() == pytest.approx(half["pa"].sum(), rel=0.06)
    assert rows.join(half, on="player_id").select(pl.corr("pa", "pa_right")).item() > 0.9


def test_given_plate_appearances_are_kept():
    update = pl.DataFrame({"Name": ["Steven Kwan"], "PA": 160, "AB": 144, "H": 50, "BB": 16})
    assert tt.load_stats(update=update).to_polars()["pa"].to_list() == [160]


@pytest.mark.parametrize("header", ["AB", "ab", "AtBats"])
def test_at_bats_alone_do_not_imply_no_walks(header):
    update = pl.DataFrame({"Name": ["Steven Kwan"], header: 180, "H": 50})
    assert 190 < tt.load_stats(update=update).to_polars()["pa"].item() < 210
