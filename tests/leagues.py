"""Simulated leagues with known talent."""

import numpy as np
import polars as pl

OUTCOMES = ("out", "so", "bb", "single", "doubles", "triples", "hr")
MEAN_RATES = np.array([0.47, 0.21, 0.085, 0.15, 0.045, 0.005, 0.035])


def build_lines(counts, season=2024):
    """Return a batting frame from counts of `OUTCOMES`."""
    outcomes = dict(zip(OUTCOMES, np.asarray(counts).T, strict=True))
    hits = sum(outcomes[name] for name in OUTCOMES[3:])
    return pl.DataFrame(
        {
            "player_id": [f"batter{index:05}" for index in range(len(hits))],
            "name": [f"Batter {index}" for index in range(len(hits))],
            "season": season,
            "ab": hits + outcomes["out"] + outcomes["so"],
            "h": hits,
            **{name: outcomes[name] for name in ("doubles", "triples", "hr", "bb", "so")},
        }
    )


def simulate_league(seed, player_count, prior_size=200, trial_range=(30, 600)):
    """Return lines whose true rates are Dirichlet, and those rates."""
    generator = np.random.default_rng(seed)
    rates = generator.dirichlet(prior_size * MEAN_RATES, player_count)
    counts = generator.multinomial(generator.integers(*trial_range, player_count), rates)
    return build_lines(counts), rates


def match_covered(rows, talent):
    """Flag the rows whose interval contains their true talent."""
    return (rows["lower"].to_numpy() <= talent) & (talent <= rows["upper"].to_numpy())
