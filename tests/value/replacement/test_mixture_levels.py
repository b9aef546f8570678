import numpy as np
import polars as pl
import pytest
from leagues import simulate_league
from scipy import stats
from sklearn.mixture import GaussianMixture

import truetalent as tt
from benchmarks.mixture_accuracy import enumerate_histogram, fit_exact_level, load_outcomes
from truetalent.value.replacement.levels import REPLACEMENT_METHODS
from truetalent.value.replacement.predictive import predict_pitchers


def estimate_level(method="mixture", **options):
    return tt.estimate_replacement_level(method=method, **options).to_polars().row(0, named=True)


@pytest.mark.parametrize(
    ("season", "player_count", "heuristic", "mixture"),
    [
        (1908, 254, 0.08597, 0.07721),
        (1968, 358, 0.10223, 0.08074),
        (2013, 587, 0.12444, 0.09869),
        (2019, 608, 0.13405, 0.10473),
    ],
)
def test_levels_match_independent_values(season, player_count, heuristic, mixture):
    assert estimate_level("heuristic", season=season)["level"] == pytest.approx(heuristic, abs=5e-6)
    row = estimate_level(season=season)
    assert row["player_count"] == player_count
    assert row["level"] == pytest.approx(mixture, abs=3e-4)
    assert sum(row[f"component_{index}_weight"] for index in (1, 2, 3)) == pytest.approx(1)


@pytest.mark.parametrize("season", [1894, 1906])
def test_hardest_seasons_match_full_enumeration(season):
    expected = fit_exact_level(*enumerate_histogram(load_outcomes(season)))
    assert estimate_level(season=season)["level"] == pytest.approx(expected, abs=5e-4)


def test_interval_agrees_with_the_bootstrap():
    lines = (
        tt.load_stats(season=2019).to_polars().filter(pl.col("ab") > 10, pl.col("position") != "P")
    )
    resamples = pl.concat(
        lines.sample(fraction=1, with_replacement=True, seed=seed)
        .select("ab", "h", "doubles", "triples", "hr", "bb", "hbp", "sf", "sh")
        .with_columns(season=1900 + seed, player_id=pl.format("row-{}", pl.row_index()))
        for seed in range(80)
    )
    levels = tt.estimate_replacement_level(data=resamples, season="1900-1979", method="mixture")
    row = estimate_level(season=2019)
    expected = np.quantile(levels.to_polars()["level"], [0.1, 0.9])
    assert (row["lower"], row["upper"]) == pytest.approx(expected, abs=0.003)


def test_level_depends_on_the_prior():
    # The expected levels come from full enumeration under the scaled priors.
    doubled, halved = (
        estimate_level(season=2019, prior=[k * a for a in tt.DAUB_PRIOR]) for k in (2, 0.5)
    )
    assert (doubled["level"], halved["level"]) == pytest.approx((0.09403, 0.11377), abs=3e-4)


@pytest.mark.parametrize("role", ["batting", "pitching"])
def test_a_season_is_the_same_alone_or_in_a_range(role):
    rows = (
        tt.estimate_replacement_level(season="2016-2019", role=role).to_polars().filter(season=2018)
    )
    alone = tt.estimate_replacement_level(season=2018, role=role).to_polars()
    assert rows["method"].to_list() == list(REPLACEMENT_METHODS)
    assert rows.select("level", "lower").to_numpy() == pytest.approx(
        alone.select("level", "lower").to_numpy(), rel=1e-5
    )
    assert (rows["runs_below_average"] > 0).all()


def test_pooling_narrows_the_range_of_levels():
    rows = tt.estimate_replacement_level(season="1900-2025", method="mixture,pooled").to_polars()
    mixture, pooled = (
        rows.filter(method=method)["league_ratio"] for method in ("mixture", "pooled")
    )
    assert len(mixture) == len(pooled) == 126
    assert mixture.min() < 0.45 < 0.5 < pooled.min() < pooled.max() < 0.72 < mixture.max()


def test_small_population_gets_the_other_levels():
    lines, _ = simulate_league(0, 12)
    result = tt.estimate_replacement_level(data=lines, baseline=lines)
    assert "heuristic" in result.to_polars()["method"]
    assert "mixture" not in result.to_polars()["method"]
    assert "too small" in " ".join(result.notes)
    with pytest.raises(tt.InsufficientDataError, match="too small"):
        estimate_level(data=lines, baseline=lines)


def test_fit_matches_scikit_learn():
    generator = np.random.default_rng(0)
    component = generator.choice(3, 8000, p=[0.2, 0.3, 0.5])
    values = generator.normal(
        np.array([-2, -1, 0])[component], np.array([0.5, 0.3, 0.2])[component]
    )
    expected = GaussianMixture(3, tol=1e-9, max_iter=5000, random_state=0).fit(values[:, None])
    order, actual = expected.means_.ravel().argsort(), tt.fit_mixture(values)
    assert actual.means == pytest.approx(expected.means_.ravel()[order], abs=1e-3)
    assert actual.weights == pytest.approx(expected.weights_[order], abs=1e-3)


@pytest.mark.parametrize("counts", [[12, 5, 4, 6, 1], [300, 200, 50, 140, 20]])
def test_pitchers_predictive_matches_simulation(counts):
    alpha, generator = np.array(counts) + np.array([6.0, 2, 2, 3, 1]), np.random.default_rng(0)
    seasons = generator.multinomial(sum(counts), stats.dirichlet.rvs(alpha, 200_000, generator))
    fip = 3 * seasons @ [0, -2, 3, 0, 13] / seasons[:, :2].sum(axis=1) + 3.1
    expected = np.log10(fip[fip > 0])
    arguments = (np.array([value]) for value in (0, alpha, float(sum(counts)), 1 / 3, 3.1))
    atoms = list(predict_pitchers(*arguments))
    values, masses = (np.concatenate([atom[index] for atom in atoms]) for index in (1, 2))
    mean = np.average(values, weights=masses)
    assert mean == pytest.approx(expected.mean(), abs=0.003)
    assert np.average((values - mean) ** 2, weights=masses) == pytest.approx(
        expected.var(), rel=0.05
    )
