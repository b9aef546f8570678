import numpy as np
import polars as pl
import pytest
from leagues import match_covered
from polars.testing import assert_frame_equal
from scipy import optimize, special, stats

import truetalent as tt
from truetalent.inference.hierarchy import SPREAD_SAMPLE_SIZE


def shrink(successes, trials, method="beta-binomial", **options):
    frame = pl.DataFrame({"made": successes, "tried": trials})
    return tt.shrink_rates(frame, successes="made", trials="tried", method=method, **options)


def shrink_means(means, errors, **options):
    frame = pl.DataFrame({"value": means, "error": errors})
    return tt.shrink_rates(
        frame, mean="value", standard_error="error", method="beta-binomial", **options
    )


def test_beta_binomial_matches_scipy_maximum_likelihood():
    rows = tt.estimate_talent(stat="obp", season=2025, method="beta-binomial").to_polars()
    rows = rows.filter(pl.col("trials") > 0)
    trials = rows["trials"].to_numpy()
    successes = np.rint(rows["observed"].to_numpy() * trials)
    fit = optimize.minimize(
        lambda x: -stats.betabinom.logpmf(successes, trials, *np.exp(x)).sum(),
        [4, 5],
        method="Nelder-Mead",
        options={"xatol": 1e-8, "fatol": 1e-10},
    )
    a, b = np.exp(fit.x)
    spread = tt.estimate_spread(stat="obp", season=2025, method="beta-binomial").to_polars()
    assert spread["prior_trials"][0] == pytest.approx(a + b, rel=2e-3)
    assert spread["prior_mean"][0] == pytest.approx(a / (a + b), abs=2e-5)
    assert rows["estimate"].to_numpy() == pytest.approx(
        (successes + a) / (trials + a + b), abs=5e-4
    )


def test_given_beta_prior_has_the_conjugate_posterior():
    row = shrink([7], [20], prior=(30, 70), interval=0.9).to_polars().row(0, named=True)
    assert row["estimate"] == pytest.approx(37 / 120)
    assert (row["lower"], row["upper"]) == pytest.approx(stats.beta.interval(0.9, 37, 83))


def test_given_normal_prior_has_the_conjugate_posterior():
    row = shrink_means([10.0], [2.0], prior="0,2").to_polars().row(0, named=True)
    assert (row["lower"], row["upper"]) == pytest.approx(stats.norm.interval(0.8, 5, 2**0.5))


@pytest.mark.parametrize(("prior_size", "trial_range"), [(40, (5, 80)), (200, (20, 200))])
def test_intervals_cover_on_twelve_rows(prior_size, trial_range):
    generator, covered = np.random.default_rng(0), []
    for _ in range(150):
        talent = generator.beta(0.3 * prior_size, 0.7 * prior_size, 12)
        trials = generator.integers(*trial_range, 12)
        rows = shrink(generator.binomial(trials, talent), trials).to_polars()
        covered += list(match_covered(rows, talent))
    assert 0.75 <= np.mean(covered) <= 0.88


@pytest.mark.parametrize(
    ("successes", "pooled"), [([0] * 12, 0.0), ([40] * 11 + [0], 1.0), ([10] * 11 + [0], 0.25)]
)
@pytest.mark.parametrize("method", ["adaptive", "beta-binomial", "birnbaum"])
def test_degenerate_populations_stay_finite_and_uncertain(successes, pooled, method):
    rows = shrink(successes, [40] * 11 + [0], method=method).to_polars()
    assert rows["estimate"].to_numpy() == pytest.approx(pooled, abs=0.02)
    assert (rows["upper"] - rows["lower"]).min() > 5e-4
    assert rows["observed"][-1] is None


def test_single_row_asks_for_a_prior():
    with pytest.raises(tt.InsufficientDataError, match="`prior`"):
        shrink([3], [10])


def test_zero_standard_error_is_exact():
    rows = shrink_means([1.0, 5.0, 2.0, 3.0], [1.0, 0.0, 1.0, 2.0]).to_polars()
    assert rows.select("estimate", "lower", "upper").row(1) == pytest.approx((5, 5, 5))


def test_means_are_equivariant_to_units():
    generator = np.random.default_rng(1)
    means, errors = generator.normal(size=30), generator.uniform(0.3, 1, 30)
    expected = shrink_means(means, errors).to_polars()["upper"] * 1e6 + 5e7
    actual = shrink_means(means * 1e6 + 5e7, errors * 1e6).to_polars()["upper"]
    assert actual.to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("row_count", [3000, 2 * SPREAD_SAMPLE_SIZE])
def test_covariates_and_spread_are_recovered(row_count):
    generator = np.random.default_rng(2)
    size, group = generator.normal(size=row_count), generator.choice(["a", "b"], row_count)
    mean = special.expit(-1 + 0.3 * size + 0.5 * (group == "b"))
    talent = generator.beta(60 * mean, 60 * (1 - mean))
    trials = generator.integers(0, 300, row_count)
    frame = pl.DataFrame(
        {"s": generator.binomial(trials, talent), "n": trials, "size": size, "group": group}
    )
    result = tt.shrink_rates(
        frame, successes="s", trials="n", prior_by=["size", "group"], method="beta-binomial"
    )
    rows, is_unseen = result.to_polars(), trials == 0
    assert result.prior.model.nodes.best_spread**-2 - 1 == pytest.approx(60, rel=0.1)
    assert rows["estimate"].to_numpy()[is_unseen] == pytest.approx(mean[is_unseen], abs=0.01)
    assert (match_covered(rows, talent)).mean() == pytest.approx(0.8, abs=0.025)


def test_sparse_design_gives_the_dense_estimates(monkeypatch):
    generator = np.random.default_rng(3)
    group, x = generator.integers(0, 40, 600), generator.normal(size=600)
    successes = generator.binomial(50, special.expit(np.sin(group) + 0.3 * x))
    frame = pl.DataFrame(
        {"s": successes, "n": 50, "x": x, "g": [f"g{i}" if i else None for i in group]}
    )
    options = {"successes": "s", "trials": "n", "prior_by": ["g", "x"], "method": "beta-binomial"}
    expected = tt.shrink_rates(frame, **options).to_polars()
    monkeypatch.setattr("truetalent.inference.covariates._DENSE_CELL_LIMIT", 0)
    assert_frame_equal(tt.shrink_rates(frame, **options).to_polars(), expected)


@pytest.mark.parametrize("prior", ["1e308,1e308", "1e-320,1", "1,1e-320"])
def test_prior_that_would_overflow_is_refused(prior):
    with pytest.raises(tt.InputError, match="magnitudes in `prior`"):
        shrink([3], [10], prior=prior)


def test_separable_covariates_converge():
    trials = np.full(12, 500_000)
    frame = pl.DataFrame({"s": trials * (np.arange(12) > 5), "n": trials, "x": np.arange(12.0)})
    rows = tt.shrink_rates(frame, successes="s", trials="n", prior_by="x").to_polars()
    assert rows["estimate"].to_numpy() == pytest.approx(rows["observed"].to_numpy(), abs=1e-3)
