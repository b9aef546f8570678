import numpy as np
import polars as pl
import pytest
from leagues import simulate_league
from polars.testing import assert_frame_equal

import truetalent as tt
from benchmarks.war_accuracy import (
    compute_season_totals,
    correlate_next_season,
    measure_biases,
    score_war,
)
from truetalent.data.dataset import Dataset
from truetalent.data.population import Population
from truetalent.roles import COUNTS
from truetalent.stats.environment import derive_environment
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.value.replacement.levels import REPLACEMENT_METHODS
from truetalent.value.war.projected_war import add_projected_war
from truetalent.value.war.wins import RUN_COLUMNS


@pytest.fixture(scope="module")
def recent_rows():
    return tt.compute_war(season="2016-2022").to_polars()


@pytest.fixture(scope="module")
def league():
    lines, _ = simulate_league(1, 240)
    return lines.with_columns(team=pl.format("Team {}", pl.int_range(pl.len()) // 12))


def get_row(rows, player_id, season):
    return rows.filter(player_id=player_id, season=season).row(0, named=True)


def assert_components_sum_to_war(rows):
    total = rows.select(pl.sum_horizontal(RUN_COLUMNS) / pl.col("runs_per_win")).to_series()
    np.testing.assert_allclose(total, rows["war"], atol=1e-9)


def test_components_sum_to_war(recent_rows):
    assert_components_sum_to_war(recent_rows)


def test_seasons_sum_to_1000_per_2430_games(recent_rows):
    np.testing.assert_allclose(compute_season_totals(recent_rows), 1000)


def test_war_correlates_with_published_values(recent_rows, shared_directory):
    published = pl.read_csv(shared_directory / "published" / "war.csv", infer_schema_length=None)
    assert score_war(recent_rows, published, "batting")["mean_war"][1] > 0.92
    assert score_war(recent_rows, published, "pitching")["fangraphs_war"][2] < 0.27
    assert max(map(abs, measure_biases(recent_rows, published).values())) < 0.2


def test_talent_war_predicts_next_season_better():
    rows = tt.compute_war(season="2016-2019", look_ahead=False).to_polars()
    _, war, talent = correlate_next_season(rows)
    assert talent > war + 0.01


def test_two_way_player_has_one_row(recent_rows):
    row = get_row(recent_rows, "ohtansh01", 2022)
    assert min(row["batting_war"], row["pitching_war"]) > 2.5
    assert row["war"] == pytest.approx(row["batting_war"] + row["pitching_war"])
    assert (row["bbref_id"], row["retro_id"]) == ("ohtansh01", "ohtas001")


def test_starter_has_a_lower_replacement_level_than_a_reliever(recent_rows):
    starter, reliever = (get_row(recent_rows, name, 2022) for name in ("alcansa01", "diazed04"))
    wins = [
        27 * row["replacement_runs"] / row["outs"] / row["runs_per_win"]
        for row in (starter, reliever)
    ]
    assert wins[0] - wins[1] == pytest.approx(0.09)


def test_fielding_ranks_known_shortstops():
    rows = tt.compute_war(season="2000-2009", position="SS", career=True).to_polars()
    runs = dict(rows.select("player_id", "fielding_runs").rows())
    assert runs["jeterde01"] < -20 < 15 < runs["everead01"]


def test_batter_missing_from_appearances_is_a_designated_hitter():
    assert tt.compute_war(season=2025, player="ozunama01").to_polars()["position_runs"][0] < -10


def test_row_filters_change_no_value(recent_rows):
    expected = recent_rows.filter(player_id="troutmi01").sort("season").drop("cost_per_win")
    actual = (
        tt.compute_war(season=range(2016, 2023), player="troutmi01", sort="season")
        .to_polars()
        .drop("cost_per_win")
    )
    assert_frame_equal(actual, expected)


@pytest.mark.parametrize("options", [{}, {"league": "NL"}])
def test_other_requested_seasons_change_no_value(recent_rows, options):
    assert_frame_equal(
        tt.compute_war(season=2018, player="arenano01", **options).to_polars(),
        recent_rows.filter(player_id="arenano01", season=2018),
    )


def test_no_look_ahead_uses_no_later_season():
    dataset = tt.load_dataset()
    tables = {name: dataset.get_table(name) for name in dataset.loaders}
    loaders = {
        name: (table.filter(pl.col("season") <= 2018) if "season" in table else table).clone
        for name, table in tables.items()
    }
    assert_frame_equal(
        *(
            tt.compute_war(data=data, season=2018, role="batting", look_ahead=False).to_polars()
            for data in (dataset, Dataset("truncated", loaders))
        )
    )


def test_lasting_fielding_is_talent():
    career = tt.compute_war(player="smithoz01", career=True).to_polars().row(0, named=True)
    assert career["talent_war_lower"] < career["war"] < career["talent_war_upper"]
    assert career["talent_war"] > 0.9 * career["war"]


def test_closer_is_credited_for_leverage():
    career = tt.compute_war(season="2000-2013", player="riverma01", career=True).to_polars()
    assert career["war"].item() > 26


def test_peak_is_the_best_consecutive_seasons(recent_rows):
    seasons = recent_rows.filter(player_id="bettsmo01").sort("season")["war"].to_numpy()
    peak = tt.compute_war(season="2016-2022", player="bettsmo01", peak=3).to_polars()
    assert peak["war"].item() == pytest.approx(np.convolve(seasons, np.ones(3), "valid").max())
    assert peak["season_count"].item() == 3


@pytest.mark.parametrize("season", [1871, 1884, 1914, 1943])
def test_early_seasons_are_complete(season):
    rows = tt.compute_war(season=season).to_polars()
    assert rows["player_id"].is_unique().all()
    assert rows["war"].is_finite().sum() == rows["talent_war"].is_finite().sum() == rows.height


def test_negro_league_has_its_own_baseline():
    rows = tt.compute_war(season=1943, league="NN2").to_polars()
    assert rows["player_id"][0] == "gibsojo99"
    assert rows["runs_above_average"].sum() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("method", list(REPLACEMENT_METHODS))
def test_replacement_runs_follow_the_level(method):
    level = tt.estimate_replacement_level(season=2019, method=method).to_polars()
    result = tt.compute_war(season=2019, role="batting", replacement=method, player="troutmi01")
    row = result.to_polars().row(0, named=True)
    assert 600 * row["replacement_runs"] / row["pa"] == pytest.approx(
        level["runs_below_average"].item()
    )


def test_runs_allowed_basis_credits_a_low_era():
    fip, allowed = (
        tt.compute_war(season=2023, player="snellbl01", pitching_basis=basis).to_polars()["war"][0]
        for basis in ("fip", "runs-allowed")
    )
    assert allowed > fip + 2


def test_career_sums_seasons(recent_rows):
    seasons = recent_rows.filter(player_id="bettsmo01")
    career = tt.compute_war(season="2016-2022", player="bettsmo01", career=True).to_polars()
    assert_components_sum_to_war(career)
    assert career.select("team", "first_season", "season_count").row(0) == ("BOS/LAN", 2016, 7)
    assert career["talent_war"].item() == pytest.approx(seasons["talent_war"].sum())
    deviations = seasons["talent_war_sd"].to_numpy()
    assert np.linalg.norm(deviations) < career["talent_war_sd"].item() < deviations.sum()


def test_cost_per_win_is_above_the_minimum_salary(recent_rows):
    row = get_row(recent_rows, "troutmi01", 2016)
    assert row["cost_per_win"] == pytest.approx((row["salary"] - 507_500) / row["war"])
    assert recent_rows.filter(pl.col("war") <= 0)["cost_per_win"].count() == 0


def test_talent_intervals_are_calibrated_in_a_simulated_league():
    lines, rates = simulate_league(2, 1500)
    rows = tt.compute_war(data=lines).to_polars().sort("player_id")
    constants = derive_environment(tt.load_dataset(lines), "batting").row(0, named=True)
    weights = [0, 0, *(constants[f"w_{event}"] for event in ("bb", "1b", "2b", "3b", "hr"))]
    runs = rows["pa"] * (rates @ weights - constants["league_woba"]) / constants["woba_scale"]
    talent = (runs + rows["replacement_runs"]) / rows["runs_per_win"]
    assert (
        0.76 < talent.is_between(rows["talent_war_lower"], rows["talent_war_upper"]).mean() < 0.84
    )


def test_absent_components_are_null_and_named(league):
    result = tt.compute_war(data=league)
    rows, notes = result.to_polars(), " ".join(result.notes)
    for name in ("baserunning", "fielding", "position"):
        assert rows[f"{name}_runs"].count() == 0
        assert f"{name} (needs" in notes
    assert_components_sum_to_war(rows)
    assert_frame_equal(tt.compute_war(data=league.reverse()).to_polars(), rows)


@pytest.mark.parametrize("dropped", [[], ["team"]])
def test_single_team_has_only_runs_above_its_average(league, dropped):
    result = tt.compute_war(data=league.filter(team="Team 0").drop(dropped))
    rows = result.to_polars()
    assert rows["war"].count() == rows["talent_war"].count() == 0
    assert rows["runs_above_average"].sum() == pytest.approx(0, abs=1e-9)
    assert "`baseline`" in " ".join(result.notes)
    assert result.plot().axes[0].get_xlabel() == "Runs above the file's average"


def test_single_team_season_has_no_war_beside_a_league_season(league):
    team = league.filter(team="Team 0").with_columns(pl.col("season") - 1)
    rows = tt.compute_war(data=pl.concat([team, league]), season="2023-2024").to_polars()
    assert (rows["war"].is_null() == (rows["season"] == 2023)).all()


@pytest.mark.parametrize("dropped", [[], ["season"]])
def test_baseline_gives_a_team_its_values_in_the_league(league, dropped):
    team = league.filter(team="Team 0").drop(dropped)
    assert_frame_equal(
        tt.compute_war(data=team, baseline=league).to_polars().drop("season"),
        tt.compute_war(data=league, team="Team 0").to_polars().drop("season"),
    )


@pytest.mark.parametrize(
    ("build_options", "message"),
    [
        (lambda lines: {"data": lines.drop("doubles", "triples")}, "batting needs AB, H, 2B"),
        (lambda lines: {"data": lines.head(24), "replacement": "mixture"}, "too small"),
        (lambda lines: {"data": lines, "role": "pitching"}, "pitching"),
        (lambda lines: {"data": lines, "pitching_basis": "era"}, "Unknown pitching basis"),
        (
            lambda lines: {"data": lines.with_columns(season=1800), "baseline": "lahman"},
            "no batting or pitching lines for 1800",
        ),
    ],
)
def test_unusable_input_names_the_cause(league, build_options, message):
    with pytest.raises(tt.TrueTalentError, match=message):
        tt.compute_war(**build_options(league))


def test_season_in_progress_uses_the_previous_baseline():
    update = pl.DataFrame(
        {
            "name": ["Aaron Judge"],
            "ab": 100,
            "h": 40,
            "doubles": 8,
            "triples": 0,
            "hr": 12,
            "bb": 20,
        }
    )
    assert 2 < tt.compute_war(update=update).to_polars()["war"].item() < 3.2


@pytest.mark.parametrize("role", ["batting", "pitching"])
def test_projected_war_of_repeated_lines_tracks_their_war(role, recent_rows):
    dataset = tt.load_dataset()
    lines = build_player_seasons(dataset, Population(role, (2019,))).frame.with_columns(
        pl.col(COUNTS[role]) * 0.9
    )
    projected = add_projected_war(dataset, role, lines.with_columns(season=2020))
    joined = projected.join(recent_rows.filter(season=2019), on="player_id")
    assert np.corrcoef(joined["war"], joined[f"{role}_war"])[0, 1] > 0.96
    assert joined["war"].sum() == pytest.approx(0.9 * joined[f"{role}_war"].sum(), rel=0.03)


def test_projected_war_uses_no_later_season():
    dataset = tt.load_dataset()
    truncated = Dataset(
        "truncated",
        {
            name: lambda name=name: dataset.get_table(name).filter(pl.col("season") < 2020)
            for name in ("batting", "pitching", "teams", "appearances", "fielding")
        },
    )
    lines = build_player_seasons(dataset, Population("batting", (2019,))).frame.with_columns(
        season=2020
    )
    assert_frame_equal(*(add_projected_war(d, "batting", lines) for d in (dataset, truncated)))


def test_chart_names_players_in_order():
    axes = tt.compute_war(season=1923).plot().axes[0]
    assert axes.get_yticklabels()[0].get_text() == "Babe Ruth"
