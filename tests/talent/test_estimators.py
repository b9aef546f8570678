"""One contract for every estimator, and recovery of simulated talent."""

import pickle
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import MEAN_RATES, build_lines, match_covered, simulate_league
from polars.testing import assert_frame_equal
from scipy import optimize, stats

import truetalent as tt
from truetalent.stats.registry import STATS
from truetalent.stats.support import list_supported_stats
from truetalent.talent.estimators import ESTIMATORS
from truetalent.talent.multi_season.history import MULTI_SEASON

SINGLE_SEASON_METHODS = [method for method in ESTIMATORS if method != MULTI_SEASON]
COUNTS = st.lists(
    st.tuples(st.integers(20, 200), *[st.integers(0, 30)] * 6), min_size=3, max_size=15
)


def check_intervals(rows, stat):
    values = rows.select("lower", "estimate", "upper").to_numpy()
    assert np.isfinite(values).all()
    assert (np.diff(values) >= 0).all()
    if stat.kind == "proportion":
        assert 0 <= values.min() <= values.max() <= 1


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("role", STATS)
def test_every_stat_is_regressed_toward_the_mean(method, role):
    for stat in list_supported_stats(tt.load_player_seasons(role=role, season=2019).frame, role):
        if stat.other_counts and method in ("dirichlet", "multivariate"):
            with pytest.raises(tt.InsufficientDataError, match="does not model SB, CS"):
                tt.estimate_talent(stat=stat.name, method=method, season=2019)
            continue
        rows = tt.estimate_talent(stat=stat.name, role=role, method=method, season=2019).to_polars()
        check_intervals(rows, stat)
        if stat.name == "era_plus":
            # A reciprocal preserves no mean; its base, ERA, is tested here.
            continue
        regulars = rows.filter(pl.col("trials") > (10 if stat.other_counts else 250))
        assert regulars["estimate"].std() < regulars["observed"].std(), stat.name
        assert regulars["estimate"].mean() == pytest.approx(regulars["observed"].mean(), rel=0.05)
        assert regulars.select(pl.corr("estimate", "observed")).item() > 0.4, stat.name


@pytest.mark.parametrize("method", SINGLE_SEASON_METHODS)
def test_simulated_spread_and_talent_are_recovered(method):
    lines, rates = simulate_league(0, 2000)
    talent, mean = rates[:, 2:].sum(axis=1), MEAN_RATES[2:].sum()
    spread = (
        tt.estimate_spread(data=lines, stat="obp", method=method).to_polars().row(0, named=True)
    )
    assert spread["sd_talent"] == pytest.approx(np.sqrt(mean * (1 - mean) / 201), rel=0.08)
    assert spread["prior_mean"] == pytest.approx(mean, abs=0.003)
    rows = tt.estimate_talent(data=lines, stat="obp", method=method, sort="player_id").to_polars()
    assert (match_covered(rows, talent)).mean() == pytest.approx(0.8, abs=0.035)


def test_default_woba_intervals_cover_on_a_roster():
    covered = []
    for seed in range(60):
        lines, rates = simulate_league(seed, 12, prior_size=80, trial_range=(20, 150))
        result = tt.estimate_talent(data=lines, sort="player_id")
        constants, rows = result.prior.league.constants, result.to_polars()
        talent = rates[:, 2:] @ [constants[f"w_{name}"] for name in ("bb", "1b", "2b", "3b", "hr")]
        covered += list(match_covered(rows, talent))
    assert 0.75 <= np.mean(covered) <= 0.88


def test_dirichlet_fit_matches_scipy():
    generator = np.random.default_rng(0)
    counts = generator.multinomial(
        generator.integers(20, 300, 500), generator.dirichlet([40, 10, 3], 500)
    )
    fit = optimize.minimize(
        lambda x: -stats.dirichlet_multinomial.logpmf(counts, np.exp(x), counts.sum(axis=1)).sum(),
        np.log([40, 10, 3]),
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-9},
    )
    assert tt.fit_dirichlet(counts).alpha == pytest.approx(np.exp(fit.x), rel=5e-3)


def test_daub_prior_gives_the_closed_form_posterior():
    lines = build_lines([[50, 10, 10, 20, 5, 1, 4]])
    row = tt.estimate_talent(data=lines, stat="obp", prior="daub").to_polars().row(0, named=True)
    assert row["estimate"] == pytest.approx(43.09 / 115.09)
    assert (row["lower"], row["upper"]) == pytest.approx(stats.beta.interval(0.8, 43.09, 72))


@pytest.mark.parametrize("stat", ["obp_basic", "woba"])
def test_birnbaum_simulation_converges_to_the_exact_limit(stat):
    exact, simulated = (
        tt.estimate_spread(stat=stat, season=2013, method="birnbaum", repeats=repeats).to_polars()
        for repeats in (None, 1000)
    )
    assert simulated["sd_talent"][0] == pytest.approx(exact["sd_talent"][0], abs=0.0012)


def test_birnbaum_mean_preserves_the_league_rate():
    rows = tt.estimate_talent(
        stat="obp_basic", season=2013, method="birnbaum", min_trials=20
    ).to_polars()
    assert rows.height == 562
    assert rows["estimate"] @ rows["trials"] == pytest.approx(rows["observed"] @ rows["trials"])


@pytest.mark.parametrize("method", ["birnbaum", "beta-binomial"])
def test_identical_players_have_no_detectable_spread(method):
    lines = build_lines([[50, 10, 10, 20, 5, 1, 4]] * 12)
    result = tt.estimate_spread(data=lines, stat="obp", method=method)
    assert result.to_polars().select("sd_talent", "prior_trials").row(0) == (0, None)
    assert "No detectable spread" in result.format_text()


@pytest.mark.parametrize("method", SINGLE_SEASON_METHODS)
@pytest.mark.parametrize("counts", [[30, 0, 0, 0, 0, 0, 0], [0, 0, 0, 30, 0, 0, 0]])
@pytest.mark.parametrize("stat", ["woba", "avg", "ops"])
def test_uniform_outcomes_give_open_intervals_near_the_pooled_rate(method, counts, stat):
    lines = build_lines([counts] * 11 + [[0] * 7])
    rows = tt.estimate_talent(data=lines, stat=stat, method=method).to_polars()
    check_intervals(rows, STATS["batting"][stat])
    assert rows["estimate"].to_numpy() == pytest.approx(rows["observed"].mean(), abs=0.05)
    assert (rows["upper"] - rows["lower"]).min() > 1e-4


@settings(max_examples=12)
@pytest.mark.parametrize("method", SINGLE_SEASON_METHODS)
@given(
    counts=COUNTS,
    stat=st.sampled_from([s for s in STATS["batting"].values() if not s.other_counts]),
)
def test_wider_intervals_contain_narrower_ones(method, counts, stat):
    dataset = tt.load_dataset(build_lines(counts))
    narrow, wide = (
        tt.estimate_talent(data=dataset, stat=stat.name, method=method, interval=mass).to_polars()
        for mass in (0.3, 0.95)
    )
    check_intervals(narrow, stat)
    check_intervals(wide, stat)
    assert (wide["lower"] <= narrow["lower"]).all()
    assert (wide["upper"] >= narrow["upper"]).all()


@settings(max_examples=8)
@pytest.mark.parametrize("method", SINGLE_SEASON_METHODS)
@given(counts=COUNTS)
def test_row_order_and_stint_splitting_change_nothing(method, counts):
    first_half = np.array(counts) // 2
    stints = pl.concat(
        build_lines(half).with_columns(team=pl.lit(team))
        for half, team in ((first_half, "A"), (np.array(counts) - first_half, "B"))
    )
    expected, actual = (
        tt.estimate_talent(data=lines, method=method, sort="player_id").to_polars().drop("team")
        for lines in (build_lines(counts), stints.reverse())
    )
    assert_frame_equal(actual, expected)


def test_dirichlet_fit_converges_on_single_trials():
    alpha = tt.fit_dirichlet(np.array([[1, 0], [0, 1], [1, 0], [1, 0]])).alpha
    assert alpha / alpha.sum() == pytest.approx([0.75, 0.25], abs=1e-3)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_fit_and_predict_give_the_rows_of_the_command(method):
    lines = tt.load_player_seasons(season=2019)
    fit = pickle.loads(pickle.dumps(ESTIMATORS[method]().fit(lines, "obp")))
    posterior = fit.predict(lines.filter(team="HOU"))
    rows = posterior.summarize_stat("obp")
    expected = tt.estimate_talent(
        season=2019, stat="obp", method=method, sort="player_id"
    ).to_polars()
    assert_frame_equal(rows.select(expected.columns), expected.filter(team="HOU"))

    draws = posterior.draw_stat(4000)
    assert draws.mean(axis=0) == pytest.approx(rows["estimate"].to_numpy(), abs=0.002)
    assert np.quantile(draws, 0.9, axis=0) == pytest.approx(rows["upper"].to_numpy(), abs=0.004)
    on_base = np.isin(tt.EVENT_NAMES["batting"], "bb ibb hbp single double triple hr".split())
    assert posterior.draw_rates(2000).mean(axis=0) @ on_base == pytest.approx(
        rows["estimate"].to_numpy(), abs=0.01
    )


@dataclass(frozen=True)
class PseudoCounts(tt.EventModel):
    counts: np.ndarray

    def update(self, counts):
        return tt.DirichletPosterior(self.counts + counts)


class FixedEstimator(tt.TalentEstimator):
    name = "fixed"

    def fit_model(self, members):
        return PseudoCounts(200 * members.league.rates)


def test_registered_estimator_is_a_method_whose_prior_is_saved(monkeypatch, tmp_path):
    monkeypatch.setitem(ESTIMATORS, "fixed", FixedEstimator)
    tt.register_estimator(FixedEstimator)
    lines, path = simulate_league(0, 30)[0], tmp_path / "prior.json"
    result = tt.estimate_talent(
        data=lines, stat="hr%", method="fixed", save_prior=path, sort="player_id"
    )
    pa = (lines["ab"] + lines["bb"]).to_numpy()
    expected = (lines["hr"].to_numpy() + 200 * lines["hr"].sum() / pa.sum()) / (pa + 200)
    assert result.to_polars()["estimate"].to_numpy() == pytest.approx(expected, abs=1e-4)
    assert_frame_equal(
        tt.estimate_talent(data=lines, prior=path, sort="player_id").to_polars(), result.to_polars()
    )
    assert (
        tt.estimate_spread(data=lines, stat="obp", method="fixed").to_polars()["sd_talent"].item()
        > 0
    )
