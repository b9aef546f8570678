import numpy as np
import polars as pl
import pytest
from leagues import simulate_league

import truetalent as tt
from truetalent.value.replacement.roster import estimate_reserve_talent

METHODS = ["roster", "standard"]


def simulate_reserves(seed, scouting_weight):
    """Return the estimate and the true talent of reserves ranked on scouting and on results."""
    generator = np.random.default_rng(seed)
    talent = generator.normal(0.18, 0.04, 4000)
    trial_rates = talent + generator.normal(0, 0.7 / np.sqrt(100), len(talent))
    score = scouting_weight * talent + (1 - scouting_weight) * trial_rates
    is_regular = score > np.quantile(score, 0.4)
    later_rates = talent + generator.normal(0, 0.7 / np.sqrt(400), len(talent))
    rates = np.where(is_regular, (trial_rates + 4 * later_rates) / 5, trial_rates)
    level = estimate_reserve_talent(rates, np.where(is_regular, 500, 100), is_regular.sum(), 0.8)
    return level, talent[~is_regular].mean()


def test_reserves_selected_on_scouting_have_their_observed_talent():
    level, talent = simulate_reserves(0, scouting_weight=1)
    assert level["reserve_observed"] == pytest.approx(talent, abs=0.004)


def test_reserves_selected_on_results_are_better_than_observed():
    level, talent = simulate_reserves(0, scouting_weight=0)
    assert level["reserve_observed"] < talent - 0.03
    assert abs(level["level"] - talent) < abs(level["reserve_observed"] - talent) / 2


@pytest.mark.parametrize("role", ["batting", "pitching"])
def test_levels_are_below_average_and_within_their_intervals(role):
    rows = tt.estimate_replacement_level(season="1900-2025", role=role, method=METHODS).to_polars()
    assert rows.height == 2 * 126
    assert rows.select(pl.col("level").is_between("lower", "upper", closed="none").all()).item()
    assert rows["runs_below_average"].is_between(0, 45).all()


def test_standard_level_is_the_one_that_war_uses():
    level = tt.estimate_replacement_level(season=2023, method="standard").to_polars()
    row = tt.compute_war(season=2023, player="Mookie Betts").to_polars().row(0, named=True)
    assert 600 * row["replacement_runs"] / row["pa"] == pytest.approx(
        level["runs_below_average"].item()
    )


def test_small_population_has_levels_in_any_row_order():
    lines, _ = simulate_league(0, 12)
    forward, backward = (
        tt.estimate_replacement_level(data=rows, baseline=rows, method=METHODS).to_polars()
        for rows in (lines, lines.reverse())
    )
    assert forward["method"].to_list() == METHODS
    assert forward["level"].to_list() == pytest.approx(backward["level"].to_list())
