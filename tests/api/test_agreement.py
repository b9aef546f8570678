"""Every command reaches a number by the same path."""

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.roles import PLAYING_TIME, ROLES
from truetalent.talent.posterior import ESTIMATE_COLUMNS

# Seasons in which players moved between league groups, and ordinary ones.
SEASONS = st.sampled_from([1947, 1948, 1914]) | st.integers(1890, 2025)
ROLE_NAMES = st.sampled_from(ROLES)


def assert_subset(some, everyone, keys=("player_id", "season", "league")):
    expected = some.select(keys).join(everyone, on=keys, maintain_order="left").select(some.columns)
    assert some.height
    assert_frame_equal(some, expected, rel_tol=1e-9)


@settings(max_examples=14)
@given(season=SEASONS, role=ROLE_NAMES, data=st.data())
def test_row_filters_change_no_estimate(season, role, data):
    function = data.draw(st.sampled_from([tt.estimate_talent, tt.compute_war, tt.project_season]))
    leagues = tt.load_dataset().get_table(role).filter(season=season)["league"].unique().sort()
    league = data.draw(st.none() | st.sampled_from(leagues.to_list()))
    options = {"season": season + (function is tt.project_season), "role": role, "league": league}
    everyone = function(**options).to_polars()
    regulars = everyone.head(30).drop_nulls(["team", "position"])
    row = regulars.row(data.draw(st.integers(0, regulars.height - 1)), named=True)
    filters = {
        "player": [row["player_id"], regulars["player_id"][0]],
        "team": row["team"].split("/")[0],
        "position": row["position"],
        "min_trials": 1,
    }
    name = data.draw(st.sampled_from(list(filters)))
    assert_subset(function(**options, **{name: filters[name]}).to_polars(), everyone)


@pytest.mark.parametrize("season", [1947, 1948])
def test_a_player_of_another_league_changes_no_estimate(season):
    rows = tt.estimate_talent(season=season, player=["Larry Doby", "Buck Leonard"]).to_polars()
    leagues = (tt.estimate_talent(season=season, league=name).to_polars() for name in (None, "NN2"))
    assert rows.height == 2
    assert_subset(rows, pl.concat(leagues))


@settings(max_examples=5)
@example(season=1947, role="batting", choice="dobyla01")
@example(season=1948, role="pitching", choice="paigesa01")
@example(season=1943, role="batting", choice="gibsojo99")
@given(season=SEASONS, role=ROLE_NAMES, choice=st.integers(1, 60))
def test_commands_agree_on_a_player(season, role, choice):
    options = {"season": season, "role": role}
    everyone = tt.estimate_talent(**options).to_polars()
    player_id = choice if isinstance(choice, str) else everyone["player_id"][choice]
    talent = tt.estimate_talent(player=player_id, **options).to_polars().row(0, named=True)
    summary = tt.get_player_summary(player_id, **options).to_polars()
    played = summary.filter(season=season).row(0, named=True)
    for name in ESTIMATE_COLUMNS:
        assert played[name] == pytest.approx(talent[name])

    comparison = tt.compare_players(player_id, everyone["player_id"][0], **options).to_polars()
    assert comparison.filter(stat=talent["stat"])["first"].item() == pytest.approx(
        talent["estimate"]
    )

    simulated = tt.simulate_season(player_id, pa=50_000, **options).to_polars().row(0, named=True)
    assert simulated["observed"] == pytest.approx(talent["observed"], rel=0.01)
    assert simulated["mean"] == pytest.approx(talent["estimate"], abs=0.1 * talent["sd"])

    war = tt.compute_war(player=player_id, season=season).to_polars().row(0, named=True)
    assert (played["war"], played["talent_war"]) == pytest.approx((war["war"], war["talent_war"]))

    projection = tt.project_season(player=player_id, season=season + 1, role=role).to_polars()
    names = ["team", PLAYING_TIME[role], talent["stat"], "war"]
    assert_frame_equal(summary.filter("is_projection").select(names), projection.select(names))


def test_talent_war_removes_the_luck_that_talent_reports():
    # Recognized major-leaguers would get the built-in league's fielding, which has luck too.
    data = tt.load_stats(season=2019).to_polars().drop("sb", "cs", "gidp", "^.*_id$")
    data = data.with_columns(name=pl.format("Batter {}", pl.row_index()))
    lines = tt.load_player_seasons(data=data).frame.select("player_id", "woba_scale")
    war, talent = (
        f(data=data, role="batting", min_trials=100).to_polars()
        for f in (tt.compute_war, tt.estimate_talent)
    )
    rows = war.join(talent, on="player_id").join(lines, on="player_id")
    expected = rows["pa"] * rows["luck"] / rows["woba_scale"] / rows["runs_per_win"]
    assert (rows["war"] - rows["talent_war"]).to_numpy() == pytest.approx(expected.to_numpy())


def test_career_filters_select_whole_careers():
    options = {"season": "1960-1977", "career": True, "role": "batting"}
    everyone = tt.compute_war(**options).to_polars()
    for filters in ({"position": "C"}, {"team": "Cardinals"}):
        some = tt.compute_war(**options, **filters).to_polars()
        assert some.filter(player_id="torrejo01")["season_count"].item() == 18
        assert_subset(some, everyone)


@pytest.mark.parametrize("method", [None, "multivariate"])
def test_stated_population_is_the_fitted_one(method):
    both, one = (
        tt.estimate_talent(season=2019, method=method, league=name) for name in (None, "AL")
    )
    estimates = [
        r.to_polars().filter(player_id="troutmi01")["estimate"].item() for r in (both, one)
    ]
    assert (both.population == one.population) == (estimates[0] == pytest.approx(estimates[1]))
    assert one.to_polars()["league"].unique().to_list() == ["AL"]


def test_leaders_are_projected_within_their_league():
    leaders = tt.load_stats(season=2019, min_trials=600).to_polars()
    # A traded player's merged line has less than the database, which knows each stint's park.
    leaders = leaders.filter(~pl.col("team").str.contains("/"))
    actual = tt.project_season(data=leaders).to_polars()
    expected = tt.project_season(season=2020).to_polars()
    pairs = actual.join(expected, on="player_id")
    assert pairs.height == actual.height == leaders.height
    assert pairs["woba"].to_numpy() == pytest.approx(pairs["woba_right"].to_numpy(), abs=0.001)
