import pickle

import numpy as np
import polars as pl
import pytest
from leagues import simulate_league
from polars.testing import assert_frame_equal
from scipy import optimize, special, stats

import truetalent as tt
from benchmarks import shrink_accuracy as benchmark
from truetalent.inference.conjugate_mixture import Measurements, fit_mixture
from truetalent.inference.mixture_posterior import MixturePosterior
from truetalent.talent.adaptive_estimator import AdaptiveEstimator

KINDS = ["means", "rates"]
BOUNDS = ["lower", "estimate", "upper"]


def simulate_rows(shape, kind, row_count):
    generator = np.random.default_rng(0)
    talent = benchmark.draw_talent(generator, shape, kind, row_count)
    return pl.DataFrame(benchmark.draw_rows(generator, talent, kind))


def shrink(frame, **options):
    names = {"successes", "trials", "mean", "standard_error"} & set(frame.columns)
    return tt.shrink_rates(frame, **{name: name for name in names}, **options)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", ["normal", "skewed", "95% null", "2% outliers"])
def test_error_is_near_the_bayes_rule(shape, kind):
    ratio, coverage, extreme_coverage = benchmark.score_shape(shape, kind, None, 2000, 4)
    assert ratio < 1.015
    assert coverage > 0.76
    # 160 extreme rows give a standard error of 0.03.
    assert extreme_coverage == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_twelve_rows_get_the_single_prior(kind):
    frame = simulate_rows("normal", kind, 12)
    expected = shrink(frame, method="beta-binomial").to_polars()
    assert_frame_equal(shrink(frame).to_polars(), expected, abs_tol=5e-4)


@pytest.mark.parametrize("rule", ["at 15 successes", "whenever significant"])
def test_trials_that_follow_luck_are_ignored(rule):
    case = benchmark.simulate_stopping(np.random.default_rng(0), rule, 300)
    assert benchmark.compare_methods([case]) < 1.01


def test_trials_that_follow_talent_are_used():
    generator = np.random.default_rng(0)
    trials = generator.integers(10, 300, 1000)
    talent = special.expit(0.3 * np.log(trials) - 2.4 + generator.normal(0, 0.1, 1000))
    columns = {"successes": generator.binomial(trials, talent), "trials": trials}
    assert benchmark.compare_methods([(columns, talent, 1)]) < 0.9
    assert "more trials tend to be higher" in str(shrink(pl.DataFrame(columns)))


@pytest.mark.parametrize("is_binomial", [False, True])
def test_mixture_matches_scipy_maximum_likelihood(is_binomial):
    first, second = simulate_rows("bimodal", KINDS[is_binomial], 400).to_numpy().T

    def compute_log_likelihood(x):
        means, spreads = x[1:3, None], np.exp(x[3:, None])
        if is_binomial:
            a, b = special.expit(means) / spreads**2, special.expit(-means) / spreads**2
            densities = stats.betabinom.pmf(first, second, a, b)
        else:
            densities = stats.norm.pdf(first, means, np.hypot(second, spreads))
        return np.log(special.softmax([0, x[0]]) @ densities).sum()

    values, sizes = (first / second, second) if is_binomial else (first, second**2)
    rows = Measurements(is_binomial, values, sizes, np.zeros(400), np.ones(400))
    fit = fit_mixture(rows, np.array([[[0.5, 0.5], [-1, 0], [0.3, 0.3]]]))
    start = np.r_[np.diff(np.log(fit.weights)), fit.locations, np.log(fit.spreads)]
    best = optimize.minimize(lambda x: -compute_log_likelihood(x), start)
    assert compute_log_likelihood(start) == pytest.approx(-best.fun, abs=0.05)


@pytest.mark.parametrize("shape", ["beta", "normal"])
@pytest.mark.parametrize("probability", [0.005, 0.1, 0.5, 0.9])
def test_quantiles_invert_the_scipy_cdf(shape, probability):
    generator = np.random.default_rng(0)
    weights = generator.dirichlet([0.3] * 3, 500).T
    first, second = np.exp(generator.uniform(-0.5, 9, (2, 3, 500)))
    components = stats.beta(first, second) if shape == "beta" else stats.norm(first, second)
    means, variances = components.stats()
    mean = (weights * means).sum(axis=0)
    variance = (weights * (variances + (means - mean) ** 2)).sum(axis=0)
    posterior = MixturePosterior(
        mean, variance, shape, weights=weights, shifts=means - mean, variances=variances
    )
    actual = (weights * components.cdf(posterior.compute_quantile(probability))).sum(axis=0)
    assert actual == pytest.approx(probability, abs=0.002)


def test_result_names_and_draws_the_prior():
    result = pickle.loads(pickle.dumps(shrink(simulate_rows("bimodal", "means", 2000))))
    assert result.method == "adaptive"
    assert "a mixture of 2 normal distributions" in str(result)
    components = sorted(result.prior.model.summarize_components(), key=lambda item: item[1])
    assert np.ravel(components) == pytest.approx([0.5, -2, 0.5, 0.5, 2, 0.5], abs=0.15)
    x, density = result.plot().axes[0].lines[0].get_data()
    assert density == pytest.approx(stats.norm.pdf(abs(x), 2, 0.5) / 2, abs=0.12)


@pytest.mark.parametrize("kind", KINDS)
def test_saved_prior_gives_a_subset_the_same_estimates(tmp_path, kind):
    frame = simulate_rows("bimodal", kind, 400).with_columns(
        group=pl.format("g{}", pl.row_index() % 3)
    )
    full = shrink(frame, prior_by="group", save_prior=tmp_path / "prior.json")
    subset = shrink(frame.head(5), prior=tmp_path / "prior.json", method="adaptive")
    assert_frame_equal(subset.to_polars(), full.to_polars().head(5))
    with pytest.raises(tt.InputError, match="adaptive"):
        shrink(frame, prior="3,7", method="adaptive")


def test_exact_and_unmeasured_rows_beside_a_mixture():
    extra = pl.DataFrame({"mean": [0.7, None], "standard_error": [0.0, 1.0]})
    rows = shrink(pl.concat([extra, simulate_rows("bimodal", "means", 1000)])).to_polars()
    assert rows.select(BOUNDS).row(0) == (0.7, 0.7, 0.7)
    assert rows.select(BOUNDS).row(1) == pytest.approx((-2.42, 0, 2.42), abs=0.25)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("method", ["adaptive", "beta-binomial"])
def test_extreme_inputs_converge(seed, method):
    generator = np.random.default_rng(seed)
    count = generator.choice([3, 12, 100])
    if seed % 2:
        errors = generator.choice(generator.choice([0, 1e-9, 1, 1e4, 1e9], 3), count)
        means = generator.standard_cauchy(count).round() + errors * generator.normal(size=count)
        columns = {"mean": means, "standard_error": errors}
    else:
        trials = generator.choice(generator.choice([1, 10, 10**4, 10**12], 3), count)
        talent = generator.beta(0.1, generator.choice([0.1, 1000]), count)
        columns = {"successes": generator.binomial(trials, talent), "trials": trials}
    frame = pl.DataFrame(columns).with_columns(group=pl.format("g{}", pl.row_index() % 3))
    interval, prior_by = generator.choice([0.8, 0.99999]), None if seed % 3 else "group"
    result = shrink(frame, method=method, interval=interval, prior_by=prior_by)
    bounds = result.to_polars().select(BOUNDS).to_numpy()
    assert np.isfinite(bounds).all()
    assert (np.diff(bounds) >= 0).all()


def test_own_output_can_be_shrunk_again():
    rows = first = shrink(simulate_rows("normal", "rates", 20)).to_polars()
    for _ in range(3):
        rows = shrink(rows).to_polars()
    assert rows.width == 2 + 4 * 4
    assert_frame_equal(rows.select(first.columns), first)


def test_nested_and_binary_columns_are_kept():
    frame = simulate_rows("normal", "rates", 20).select(
        pl.lit([1, 2]).alias("list"), pl.struct(a=1), pl.lit(b"\xff").alias("bytes"), pl.all()
    )
    result = shrink(frame)
    assert_frame_equal(result.to_polars().select(frame.columns), frame)
    assert "Estimate" in str(result)
    assert len(result.plot().axes) == 2


@pytest.mark.parametrize("stat", ["obp", "woba"])
def test_estimator_applies_to_player_seasons(stat):
    lines, _ = simulate_league(0, 200)
    actual, expected = (
        tt.estimate_talent(data=lines, stat=stat, method=method, sort="name").to_polars()
        for method in (AdaptiveEstimator(), "beta-binomial")
    )
    assert_frame_equal(actual.select(BOUNDS), expected.select(BOUNDS), abs_tol=0.005)
