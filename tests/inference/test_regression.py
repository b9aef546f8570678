import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge

from truetalent.inference.regression import fit_logistic, fit_poisson, fit_ridge
from truetalent.projection.intervals import fit_quantiles, interpolate_quantiles

GENERATOR = np.random.default_rng(0)
FEATURES, WEIGHTS = GENERATOR.normal(size=(4, 300)), GENERATOR.uniform(size=300)
TARGETS = FEATURES[0] - FEATURES[2] + GENERATOR.normal(size=300)
SIZES = np.repeat([12.0, 600.0], 20_000)
SKEWED_TABLE = fit_quantiles(
    np.where(SIZES < 100, GENERATOR.exponential(size=40_000), GENERATOR.normal(size=40_000)),
    SIZES,
    np.ones(40_000),
    is_count=False,
)


def test_ridge_matches_scikit_learn():
    expected = Ridge(3, fit_intercept=False).fit(FEATURES.T, TARGETS, WEIGHTS).coef_
    assert fit_ridge(FEATURES, TARGETS, WEIGHTS, 3) == pytest.approx(expected)


def test_logistic_matches_scikit_learn():
    model = LogisticRegression(C=1 / 3, fit_intercept=False, tol=1e-10)
    expected = model.fit(FEATURES.T, TARGETS > 0, WEIGHTS).coef_[0]
    assert fit_logistic(FEATURES, 1.0 * (TARGETS > 0), WEIGHTS, 3) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("probability", [0.1, 0.5, 0.9])
def test_quantiles_recover_each_sample_size_distribution(probability):
    (actual,) = interpolate_quantiles(
        SKEWED_TABLE, [probability], np.array([[12, 600]]), is_count=False
    )
    expected = [stats.expon.ppf(probability), stats.norm.ppf(probability)]
    assert actual == pytest.approx(expected, abs=0.04)


@given(st.floats(1e-6, 0.98), st.floats(0, 0.01), st.floats(0, 2000))
def test_quantiles_increase_with_probability(probability, increment, size):
    lower, upper = (
        interpolate_quantiles(SKEWED_TABLE, [value], np.array([[size]]), is_count=False)
        for value in (probability, probability + increment)
    )
    assert lower <= upper + 1e-12


def test_poisson_fit_recovers_the_simulated_coefficients():
    generator = np.random.default_rng(0)
    features = np.array([np.ones(5000), generator.normal(size=5000)])
    exposures, expected = generator.uniform(0, 5, 5000), np.array([1.5, -0.7])
    counts = generator.poisson(exposures * np.exp(expected @ features))
    assert fit_poisson(features, counts, exposures, 1e-6) == pytest.approx(expected, abs=0.02)
