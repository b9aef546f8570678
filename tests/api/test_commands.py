import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leagues import match_covered, simulate_league
from polars.testing import assert_frame_equal
from scipy import stats

import truetalent as tt
from truetalent.options import parse_seasons


def get_row(result, **constraints):
    return result.to_polars().filter(True, **constraints).row(0, named=True)


def test_stats_match_the_record_book():
    trout = get_row(tt.load_stats(season=2019, player="Mike Trout"))
    expected = {
        "avg": 0.291,
        "obp": 0.438,
        "slg": 0.645,
        "ops": 1.083,
        "babip": 0.298,
        "k_pct": 0.2,
    }
    assert {name: trout[name] for name in expected} == pytest.approx(expected, abs=5e-4)
    gibson = get_row(tt.load_stats(season=1968, role="pitching", player="Bob Gibson"))
    assert (gibson["outs"], gibson["era"], gibson["whip"]) == pytest.approx(
        (914, 1.12, 0.853), abs=5e-3
    )


def test_stints_are_merged_and_found_by_either_team():
    rows = tt.load_stats(season=2024, team=["KCR", "Cardinals"], player="Tommy Pham").to_polars()
    assert rows["pa"].to_list() == [478]


def test_row_filters_never_change_an_estimate():
    everyone = tt.estimate_talent(stat="obp", season=2013).to_polars()
    some = tt.estimate_talent(stat="obp", season=2013, team="DET", min_trials=400).to_polars()
    assert 5 < some.height < 12
    assert_frame_equal(some, everyone.join(some, on="player_id", how="semi"))


def test_population_options_change_the_prior():
    qualified = tt.estimate_spread(stat="obp", method="beta-binomial", population_min_trials=502)
    everyone = tt.estimate_spread(stat="obp", method="beta-binomial")
    assert get_row(qualified)["prior_trials"] > 1.5 * get_row(everyone)["prior_trials"]
    assert "502+" in qualified.population or "503+" in qualified.population


def test_other_league_groups_have_their_own_population():
    assert "gibsojo99" not in tt.estimate_talent(season=1943).to_polars()["player_id"]
    assert "NN2" in tt.estimate_talent(season=1943, league="nn2").population
    assert get_row(tt.estimate_talent(season=1943, player="gibsojo99"))["estimate"] > 0.42


def test_best_rows_come_first():
    assert (
        tt.estimate_talent(stat="era", season=2000).to_polars()["name"][0].startswith("Pedro Mart")
    )
    assert tt.estimate_talent(stat="K%", season=1995).to_polars()["name"][0] == "Tony Gwynn"


def test_park_adjustment_moves_observed_and_estimate_alike():
    raw, neutral = (
        get_row(tt.estimate_talent(season=2000, player="Todd Helton", park_adjust=flag))
        for flag in (False, True)
    )
    assert neutral["estimate"] < raw["estimate"] - 0.01
    assert neutral["luck"] == pytest.approx(raw["luck"])


def test_expected_woba_removes_batted_ball_luck():
    generator = np.random.default_rng(0)
    talent, pa = generator.normal(0.32, 0.03, 600), generator.integers(30, 650, 600)
    expected = talent + generator.normal(0, np.sqrt(0.14 / pa))
    observed = expected + generator.normal(0, np.sqrt(0.12 / pa))
    frame = pl.DataFrame(
        {
            "player_id": [f"p{i:03}" for i in range(600)],
            "pa": pa,
            "woba": observed,
            "xwoba": expected,
        }
    )
    plain, corrected = (
        tt.estimate_talent(data=frame, prior_by=columns, sort="player_id").to_polars()
        for columns in (None, "xwOBA")
    )
    assert (corrected["estimate"].to_numpy() - talent).std() < 0.9 * (
        plain["estimate"].to_numpy() - talent
    ).std()
    assert (match_covered(corrected, talent)).mean() == pytest.approx(0.8, abs=0.06)


def test_absent_counts_are_named():
    lines = simulate_league(0, 20)[0].select("name", "ab", "h", "bb")
    result = tt.estimate_talent(data=lines)
    assert get_row(result)["stat"] == "obp"
    assert "omits HBP, SF" in " ".join(result.notes)
    with pytest.raises(tt.InsufficientDataError, match="column SO"):
        tt.estimate_talent(data=lines, stat="k%")


def test_simulated_line_has_the_beta_binomial_distribution():
    result = tt.simulate_season(
        line="ab=90,h=30,2b=5,hr=4,bb=10", prior="daub", pa=600, draws=40_000
    )
    expected = stats.betabinom(600, 32.09, 83)
    row = get_row(result, stat="h")
    assert row["mean"] == pytest.approx(expected.mean(), rel=0.004)
    assert (row["lower"], row["upper"]) == pytest.approx(expected.ppf([0.1, 0.9]), abs=1.5)


@pytest.mark.parametrize("method", [None, "birnbaum", "multivariate"])
@pytest.mark.parametrize(("name", "stat"), [("Aaron Judge", "obp"), ("Tarik Skubal", "k_pct")])
def test_simulation_is_centred_on_talent(method, name, stat):
    result = tt.simulate_season(name, stat=stat, method=method)
    role = "pitching" if stat == "k_pct" else "batting"
    talent = get_row(tt.estimate_talent(player=name, stat=stat, role=role, method=method))
    row = get_row(result, stat=stat)
    assert (row["observed"], row["mean"]) == pytest.approx(
        (talent["observed"], talent["estimate"]), abs=0.002
    )
    assert row["lower"] < talent["lower"] < talent["upper"] < row["upper"]


def test_simulation_is_seeded():
    first, again, other = (
        tt.simulate_season(season=1950, seed=seed, draws=20).to_polars() for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_teams_follow_palmer_and_tango():
    rows = tt.estimate_team_talent(season=2013, method="palmer-tango").to_polars()
    weight = 1 - 0.25 / 162 / rows["observed"].var()
    assert rows["estimate"].to_numpy() == pytest.approx(
        0.5 + weight * (rows["observed"].to_numpy() - 0.5), abs=2e-4
    )
    assert rows["expected_runs"].sum() == pytest.approx(rows["runs"].sum())


def test_expected_runs_beat_basic_runs_created():
    rows = tt.estimate_team_talent(season="1961-2025").to_polars()
    assert (rows["run_luck"] ** 2).mean() ** 0.5 < 23
    assert (rows["win_luck"] ** 2).mean() ** 0.5 < 4.1


def test_comparison_is_the_difference_of_talents():
    forward = get_row(tt.compare_players("Aaron Judge", "Juan Soto", stat="obp"))
    backward = get_row(tt.compare_players("Juan Soto", "Aaron Judge", stat="obp"))
    judge, soto = (
        get_row(tt.estimate_talent(stat="obp", player=name))
        for name in ("Aaron Judge", "Juan Soto")
    )
    assert forward["difference"] == pytest.approx(judge["estimate"] - soto["estimate"])
    assert forward["probability_better"] == pytest.approx(1 - backward["probability_better"])
    assert (forward["lower"], forward["upper"]) == pytest.approx(
        (-backward["upper"], -backward["lower"])
    )


def test_comparison_across_seasons_knows_that_lower_fip_is_better():
    by_option = tt.compare_players("martipe02", "Jose Lima", season="1999,2000", stat="fip")
    by_name = tt.compare_players("martipe02 1999", "Jose Lima 2000", stat="fip")
    assert_frame_equal(by_option.to_polars(), by_name.to_polars())
    assert get_row(by_name)["difference"] < -1
    assert get_row(by_name)["probability_better"] > 0.99


def test_shrink_keeps_rows_and_columns():
    frame = pl.DataFrame(
        {"id": ["007", "008", "009"], "estimate": [1, 2, 3], "s": [1, 9, None], "n": [10, 10, 5]}
    )
    rows = tt.shrink_rates(frame.to_pandas(), successes="S", trials="n").to_polars()
    assert rows.columns == [
        "id",
        "estimate_input",
        "s",
        "n",
        "observed",
        "estimate",
        "lower",
        "upper",
    ]
    assert rows.select("id", "observed").rows() == [("007", 0.1), ("008", 0.9), ("009", None)]


@given(st.text("0123456789-–, :.to\n²٣", max_size=14))
def test_season_parser_returns_years_or_refuses(text):
    try:
        seasons = parse_seasons(text)
    except tt.InputError:
        return
    assert seasons == sorted(set(seasons))
    assert 0 <= seasons[0] <= seasons[-1] <= 9999


def test_era_needs_only_innings_and_earned_runs():
    lines = pl.DataFrame({"name": ["Pitcher 1", "Pitcher 2"], "IP": [10, 30], "ER": [1, 15]})
    rows = tt.estimate_talent(data=lines, sort="name").to_polars()
    assert 0.9 < rows["estimate"][0] < rows["estimate"][1] < 4.5


def test_named_players_imply_role_and_season():
    assert get_row(tt.estimate_talent(player="Paul Skenes"))["stat"] == "fip"
    assert get_row(tt.estimate_talent(position="P"))["stat"] == "fip"
    assert get_row(tt.load_stats(player="Babe Ruth"))["season"] == 1935
    assert get_row(tt.compute_war(player="Babe Ruth"))["season"] == 1935


def test_population_is_that_of_the_rows_shown():
    result = tt.estimate_talent(season=1943, team="HG", player="gibsojo99")
    assert "NN2 batters" in result.population
    assert result.method == "multi-season"


def test_pitcher_without_an_out_stays_plausible():
    rows = [(40, 35, 12, 2, 15, 48), (20, 25, 15, 3, 12, 11), (0, 3, 3, 1, 1, 0)]
    rows += [(30, 28, 14, 2, 10, 25)]
    lines = pl.DataFrame(rows, ["IP", "H", "ER", "HR", "BB", "SO"], orient="row")
    result = tt.estimate_talent(data=lines.with_columns(name=pl.format("Pitcher {}", "IP")))
    assert 4 < get_row(result, trials=4)["estimate"] < 13


def test_groups_of_one_are_still_regressed():
    lines = simulate_league(0, 12, trial_range=(30, 90))[0].with_columns(group="name")
    rows = tt.shrink_rates(lines, successes="h", trials="ab", prior_by="group").to_polars()
    assert rows["estimate"].std() < 0.7 * rows["observed"].std()


def test_a_few_players_are_neither_teams_nor_a_league():
    lines = simulate_league(0, 6)[0].with_columns(team=pl.format("Team {}", pl.row_index()), r=20)
    assert tt.compute_war(data=lines).to_polars()["war"].count() == 0
    with pytest.raises(tt.InsufficientDataError, match="whole teams"):
        tt.estimate_team_talent(data=lines)


def test_beta_parameters_are_refused_for_a_weighted_stat():
    with pytest.raises(tt.InputError, match="mean and an SD"):
        tt.estimate_talent(prior="80,170")
