"""Compare the mixture level with an exact one that shares none of its approximations.

The exact predictive distribution is enumerated in full, and its mixture is fitted by SciPy's BFGS
from many starts. Usage: python benchmarks/mixture_accuracy.py [FIRST LAST]
"""

import sys

import numpy as np
import polars as pl
from scipy import optimize, special, stats

import truetalent as tt

EDGES = np.linspace(-5, 2.5, 1501)
MINIMUM_SD = 0.05


def load_outcomes(season):
    """Return outs, walks, singles, doubles, triples and home runs of the product's population."""
    lines = tt.load_stats(season=season).to_polars()
    leagues = {*"/".join(lines["league"]).split("/")} & {"AL", "NL", "NA", "AA", "UA", "PL"}
    lines = tt.load_stats(season=season, league=sorted(leagues)).to_polars()
    c = pl.col
    return (
        lines.filter(c("ab") > 10, c("position").ne_missing("P"))
        .fill_null(0)
        .select(
            outs=c("ab") - c("h") + c("sh") + c("sf"),
            walks=c("bb") + c("hbp"),
            singles=c("h") - c("doubles") - c("triples") - c("hr"),
            doubles="doubles",
            triples="triples",
            hr="hr",
        )
        .to_numpy()
    )


def enumerate_histogram(outcomes):
    """Return the mean and mass of log10(RC/out) in each bin, over every possible season."""
    masses, sums = np.zeros((2, len(EDGES) - 1))
    trials, alpha = outcomes.sum(axis=1), outcomes + np.array(tt.DAUB_PRIOR)
    reach = alpha[:, 1:].sum(axis=1)
    limits = stats.betabinom.ppf(1 - 1e-8, trials, reach, alpha[:, 0]).clip(max=trials - 1)
    players = np.arange(len(outcomes))
    # Coefficients of the generating function prod((1 - t z^k)^-alpha_k), normalized by count.
    pmf, partial = np.ones((len(players), 1)), np.zeros((len(players), 5, 1))
    for count in range(1, int(limits.max()) + 1):
        is_active = limits[players] >= count
        players = players[is_active]
        previous = partial[is_active] + pmf[is_active, None]
        previous *= (count / (reach[players] + count - 1))[:, None, None]
        partial = np.zeros((len(players), 5, 4 * count + 1))
        for bases in range(5):
            partial[:, bases, bases : bases + previous.shape[2]] = previous[:, bases]
        pmf = np.vecmat(alpha[players, 1:], partial) / count
        n = trials[players, None]
        mass = pmf[:, 1:] * stats.betabinom.pmf(count, n, reach[players, None], alpha[players, :1])
        x = np.log10(count / n / (n - count)) + np.log10(np.arange(1, 4 * count + 1))
        index = ((x - EDGES[0]) / (EDGES[1] - EDGES[0])).astype(int).clip(0, len(masses) - 1)
        masses += np.bincount(index.ravel(), mass.ravel(), len(masses))
        sums += np.bincount(index.ravel(), (mass * x).ravel(), len(masses))
    is_used = masses > 1e-12
    return sums[is_used] / masses[is_used], masses[is_used] / masses.sum()


def fit_exact_level(x, masses, start_count=12):
    def compute_loss(parameters):
        logits, means, log_sds = parameters.reshape(3, 3, 1)
        z = (x - means) / np.exp(log_sds)
        log_parts = logits - np.log(np.exp(logits).sum()) - log_sds - z**2 / 2
        parts = np.exp(log_parts - log_parts.max(axis=0))
        shares = parts / parts.sum(axis=0) * masses
        gradient = [
            shares.sum(axis=1) - special.softmax(logits).ravel(),
            (shares * z / np.exp(log_sds)).sum(axis=1),
            (shares * (z**2 - 1)).sum(axis=1),
        ]
        log_density = np.log(parts.sum(axis=0)) + log_parts.max(axis=0)
        return -masses @ log_density, -np.concatenate(gradient)

    generator, fits = np.random.default_rng(0), []
    for _ in range(start_count):
        start = np.r_[
            generator.normal([-1.5, -0.7, 0], 0.7),
            masses @ x + generator.normal([-0.6, -0.2, 0.1], [0.4, 0.2, 0.05]),
            generator.normal(np.log([0.45, 0.25, 0.15]), 0.25),
        ]
        with np.errstate(all="ignore"):
            fit = optimize.minimize(compute_loss, start, jac=True, options={"gtol": 1e-8})
        if fit.x[6:].min() > np.log(MINIMUM_SD) and np.isfinite(fit.fun):
            fits.append(fit)
    return 10 ** np.sort(min(fits, key=lambda fit: fit.fun).x[3:6])[1]


def main():
    first, last = map(int, sys.argv[1:3] or (1871, 2025))
    levels = tt.estimate_replacement_level(season=range(first, last + 1), method="mixture")
    errors = {}
    for season, level in levels.to_polars().select("season", "level").iter_rows():
        exact = fit_exact_level(*enumerate_histogram(load_outcomes(season)))
        errors[season] = abs(level - exact)
        print(f"{season}  {level:.5f}  exact {exact:.5f}  error {level - exact:+.5f}", flush=True)
    worst = max(errors, key=errors.get)
    print(f"Largest error of {len(errors)} seasons: {errors[worst]:.5f} in {worst}")


if __name__ == "__main__":
    main()
