"""Percentiles against SciPy, and the order of two players against the normal closed form."""

import numpy as np
import polars as pl
import pytest
from leagues import simulate_league
from scipy import stats

import truetalent as tt
from truetalent.talent.rankings import add_percentiles, summarize_order


@pytest.mark.parametrize(("role", "sign"), [("batting", 1), ("pitching", -1)])
def test_percentiles_are_among_the_other_frequent_players(role, sign):
    generator = np.random.default_rng(0)
    estimates, trials = generator.normal(size=60).round(1), generator.integers(1, 600, 60)
    name = "woba" if role == "batting" else "fip"
    rows = pl.DataFrame(
        {"estimate": estimates, "trials": trials, "stat": name, "league_group": "a"}
    )
    is_peer = trials >= 0.15 * trials.max()
    expected = [
        stats.percentileofscore(
            sign * estimates[is_peer & (np.arange(60) != i)], sign * x, "strict"
        )
        for i, x in enumerate(estimates)
    ]
    assert add_percentiles(rows, role)["percentile"].to_list() == pytest.approx(expected)


def test_chance_of_being_the_better_of_two():
    lines = tt.load_player_seasons(data=simulate_league(0, 200)[0])
    fit = tt.DefaultEstimator().fit(lines, "obp")
    posterior = fit.predict(lines.filter(pl.int_range(pl.len()) < 2))
    rows, order = posterior.summarize_stat(), summarize_order(posterior, 0.8)
    expected = stats.norm.cdf((rows["estimate"][0] - rows["estimate"][1]) / np.hypot(*rows["sd"]))
    assert order["chance_best"].to_list() == pytest.approx([expected, 1 - expected], abs=0.03)
