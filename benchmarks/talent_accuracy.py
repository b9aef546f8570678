"""Score each estimator on next season's OBP, and its intervals on simulated 12-player rosters.

Usage: python benchmarks/talent_accuracy.py
"""

import numpy as np
import polars as pl

import truetalent as tt

SEASONS = range(2014, 2025)
METHODS = ("birnbaum", "beta-binomial", "dirichlet", "multivariate", "multi-season")
# Outs in play, strikeouts, walks, singles, doubles, triples and home runs.
MEAN_RATES = np.array([0.47, 0.21, 0.085, 0.15, 0.045, 0.005, 0.035])


def compute_error(rows, actual_column, weight_column):
    """Return the weighted RMSE of `estimate`, net of each season's mean error."""
    error, weight = pl.col("estimate") - pl.col(actual_column), pl.col(weight_column)
    error -= ((error * weight).sum() / weight.sum()).over("season")
    return rows.select(((error**2 * weight).sum() / weight.sum()).sqrt()).item()


def score_next_season(method, seasons=SEASONS):
    """Return the RMSE against next season's basic OBP, weighted by its PA."""
    later = (
        tt.load_stats(season=[season + 1 for season in seasons])
        .to_polars()
        .filter(pl.col("position").ne_missing("P"))
        .select("player_id", pl.col("season") - 1, "pa", "obp_basic")
        .drop_nulls()
    )
    rows = tt.estimate_talent(
        stat="obp_basic", season=seasons, method=method, min_trials=20, look_ahead=False
    )
    return compute_error(
        rows.to_polars().join(later, on=["player_id", "season"]), "obp_basic", "pa"
    )


def score_next_era(stat, seasons=SEASONS):
    """Return the RMSE of talent in `stat` against next season's ERA, with 50 innings in each."""
    lines = tt.load_stats(role="pitching", season=[*seasons, seasons[-1] + 1]).to_polars()
    lines = lines.filter(pl.col("outs") >= 150).select("player_id", "season", "outs", "era")
    rows = (
        tt.estimate_talent(stat=stat, season=seasons, look_ahead=False)
        .to_polars()
        .join(lines, on=["player_id", "season"], how="semi")
        .join(lines.with_columns(pl.col("season") - 1), on=["player_id", "season"])
    )
    return compute_error(rows, "era", "outs")


def measure_roster_coverage(prior_size, trial_range, roster_count=300):
    """Return the coverage of 80% intervals: `shrink` on hits, and default `talent` on wOBA."""
    generator, coverage = np.random.default_rng(0), []
    for _ in range(roster_count):
        rates = generator.dirichlet(prior_size * MEAN_RATES, 12)
        counts = generator.multinomial(generator.integers(*trial_range, 12), rates)
        lines = pl.DataFrame(counts, ["out", "so", "bb", "single", "2b", "3b", "hr"]).select(
            pl.format("Batter {}", pl.row_index() + 10).alias("name"),
            *("so", "bb", "2b", "3b", "hr"),
            ab=pl.sum_horizontal(pl.exclude("bb")),
            h=pl.sum_horizontal("single", "2b", "3b", "hr"),
        )
        woba = tt.estimate_talent(data=lines, sort="name")
        weights = [
            woba.prior.league.constants[f"w_{name}"] for name in ("bb", "1b", "2b", "3b", "hr")
        ]
        cases = (
            (
                tt.shrink_rates(lines, successes="h", trials="ab"),
                rates[:, 3:].sum(1) / (1 - rates[:, 2]),
            ),
            (woba, rates[:, 2:] @ weights),
        )
        bounds = [
            (*result.to_polars().select("lower", "upper").to_numpy().T, truth)
            for result, truth in cases
        ]
        coverage.append([((low <= truth) & (truth <= high)).mean() for low, high, truth in bounds])
    return np.mean(coverage, axis=0)


if __name__ == "__main__":
    errors = {method: score_next_season(method) for method in METHODS}
    for name, value in errors.items():
        print(f"{name:<14} RMSE {value:.5f}, {value / errors['birnbaum']:.4f} of Birnbaum's")
    for name in ("fip", "era"):
        print(f"{name} talent against next season's ERA: RMSE {score_next_era(name):.4f}")
    for size, trials in ((30, (10, 80)), (80, (20, 150)), (250, (30, 120)), (250, (100, 600))):
        shrink, talent = measure_roster_coverage(size, trials)
        print(f"Prior size {size}, PA {trials}: shrink {shrink:.1%}, wOBA talent {talent:.1%}")
