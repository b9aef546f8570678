import numpy as np
import polars as pl
import pytest

import truetalent as tt
from truetalent.providers.prior_rates import RecentHistory
from truetalent.providers.unrecorded_events import infer_events
from truetalent.roles import COUNTS


@pytest.fixture(scope="module")
def lines():
    return tt.load_player_seasons(season="2016-2019").frame.filter("is_in_role")


def infer_counts(lines, columns):
    actual = lines.filter(pl.col("pa") >= 100, season=2019)
    rows = actual.select(
        "player_id",
        "is_in_role",
        *(
            name if name in columns else pl.lit(None, pl.Int64).alias(name)
            for name in COUNTS["batting"]
        ),
        *(
            pl.col(name).round(3).name.prefix("reported_")
            for name in {*columns} - {*COUNTS["batting"]}
        ),
    )
    return actual, infer_events(
        RecentHistory(lines.filter(pl.col("season") < 2019), rows), "batting"
    )


def test_one_count_is_conditioned_as_in_the_closed_form(lines):
    actual, imputation = infer_counts(lines, ["pa", "so"])
    design = np.array([imputation.increments[name] for name in ("pa", "so")])
    prior_mean, covariance = imputation.prior_mean[0], np.diag(imputation.prior_variance[0])
    # The number of trials is free, so only the covariance given it matters.
    covariance = covariance + 1e4 * np.outer(prior_mean, prior_mean)
    gain = covariance @ design.T @ np.linalg.inv(design @ covariance @ design.T)
    expected = prior_mean + gain @ (actual.select("pa", "so").row(0) - design @ prior_mean)
    assert imputation.mean[0] == pytest.approx(expected, abs=0.02)


def test_rates_recover_their_counts(lines):
    actual, imputation = infer_counts(lines, ["pa", "avg", "obp", "bb_pct"])
    for name, limit in {"h": 1, "bb": 0.3, "ab": 3}.items():
        error = imputation.mean @ imputation.increments[name] - actual[name].to_numpy()
        assert np.sqrt(np.mean(error**2)) < limit


@pytest.mark.parametrize("name", ["bb", "so", "doubles"])
def test_stated_variance_matches_the_errors(lines, name):
    actual, imputation = infer_counts(lines, ["ab", "h", "hr"])
    increment = imputation.increments[name]
    error = imputation.mean @ increment - actual[name].to_numpy()
    assert 0.8 < np.std(error / np.sqrt(imputation.covariance @ increment @ increment)) < 1.3
