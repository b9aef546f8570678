import numpy as np
import polars as pl
import pytest
from leagues import simulate_league
from major_league_files import COLUMNS, select_major_league_lines
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.data.population import Population
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.value.war.projected_war import add_projected_war


@pytest.fixture(scope="module")
def builtin_rows():
    return tt.compute_war(season=2019).to_polars()


@pytest.fixture(scope="module")
def leaders():
    return select_major_league_lines("batting", 2019, 502)


@pytest.mark.parametrize(
    ("role", "min_trials"), [("batting", 502), ("batting", None), ("pitching", 250)]
)
def test_recognized_players_have_their_builtin_war(builtin_rows, role, min_trials):
    lines = select_major_league_lines(role, 2019, min_trials).drop("season", "team")
    result = tt.compute_war(data=lines)
    rows = result.to_polars().join(builtin_rows, on=["player_id", "season"])
    assert rows.height == lines.height
    # A line merged across the AL and NL is compared with one of them.
    np.testing.assert_allclose(rows["war"], rows[f"{role}_war_right"], atol=0.15)
    assert "built-in league" in " ".join(result.notes)


def test_recognized_lines_need_no_minor_counts(builtin_rows, leaders):
    lines = leaders.select("name", "ab", "h", "doubles", "triples", "hr", "bb")
    rows = tt.compute_war(data=lines, player="Mike Trout").to_polars()
    expected = builtin_rows.filter(player_id="troutmi01")["batting_runs"].item()
    assert rows["batting_runs"].item() == pytest.approx(expected)


def test_recognized_leaders_have_the_builtin_replacement_level(leaders):
    assert_frame_equal(
        tt.estimate_replacement_level(data=leaders.drop("player_id", "season")).to_polars(),
        tt.estimate_replacement_level(season=2019).to_polars(),
    )


def test_unknown_leaders_need_a_baseline(leaders):
    unknown = leaders.drop("player_id").with_columns(name=pl.format("Batter {}", pl.row_index()))
    assert tt.compute_war(data=unknown).to_polars()["war"].count() == 0
    with pytest.raises(tt.TrueTalentError, match="`baseline`"):
        tt.estimate_replacement_level(data=unknown)
    assert_frame_equal(
        tt.estimate_replacement_level(data=unknown, baseline="lahman", method="standard").frame,
        tt.estimate_replacement_level(season=2019, method="standard").frame,
    )


@pytest.mark.parametrize(("season", "has_war"), [(1965, False), (2023, True)])
def test_unmarked_pitchers_at_bat_are_not_a_league(season, has_war):
    rows = tt.load_dataset().get_table("batting").filter(season=season)
    unknown = rows.select(COLUMNS["batting"]).with_columns(
        name=pl.format("Batter {}", pl.row_index())
    )
    assert (tt.compute_war(data=unknown).to_polars()["war"].count() > 0) == has_war


def test_projected_war_needs_a_league(leaders):
    def compute_projected_war(lines):
        dataset = tt.load_dataset(lines)
        frame = build_player_seasons(dataset, Population("batting", (2019,))).frame
        return add_projected_war(dataset, "batting", frame.with_columns(season=2020))["war"]

    assert compute_projected_war(leaders).mean() > 2.7
    unknown = leaders.drop("player_id").with_columns(name=pl.format("Batter {}", pl.row_index()))
    assert compute_projected_war(unknown).count() == 0


def test_outs_per_game_replace_games_started():
    lines = select_major_league_lines("pitching", 2005).drop("player_id", "name", "team")
    lines = lines.with_columns(name=pl.format("Pitcher {}", pl.row_index()))
    recorded, estimated = (
        tt.compute_war(data=data, min_trials=600).to_polars()["war"].mean()
        for data in (lines, lines.drop("gs"))
    )
    assert estimated == pytest.approx(recorded, abs=0.1)


@pytest.mark.parametrize("baseline", [None, "lahman"])
def test_idle_row_does_not_hide_missing_columns(baseline):
    lines = simulate_league(1, 240)[0].drop("doubles", "triples")
    idle = lines.head(1).with_columns(pl.col("ab", "h", "hr", "bb", "so") * 0)
    with pytest.raises(tt.TrueTalentError, match="batting needs AB, H, 2B"):
        tt.compute_war(data=pl.concat([idle, lines.slice(1)]), baseline=baseline)


def test_pitcher_who_bats_like_a_regular_is_a_batter():
    batting = simulate_league(1, 12, trial_range=(50, 60))[0].with_columns(g=17)
    pitching = batting.head(1).select(
        "player_id", "name", "season", "g", ip=100, h=150, er=90, bb=20, so=15
    )
    rows = tt.estimate_talent(data=[batting, pitching], role="batting").to_polars()
    assert rows.height == 12
