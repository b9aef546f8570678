"""Team talent by the Palmer/Tango method, and home field as a multiplier of the odds."""

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.talent.birnbaum import BirnbaumPrior
from truetalent.talent.sample import Sample

# David Smyth and Patriot's Pythagenpat: the exponent is runs per game to this power.
_PYTHAGENPAT_POWER = 0.287


def fit_team_prior(wins: FloatArray, games: FloatArray) -> tuple[BirnbaumPrior, Sample]:
    """Subtract the variance of coin flips from that of the standings. No subsampling is needed."""
    sample, mean = Sample.from_counts(wins, games), float(wins.sum() / games.sum())
    observed, harmonic_games = float(sample.values.var(ddof=1)), 1 / float((1 / games).mean())
    luck = 0.25 / harmonic_games
    variance = max(observed, luck)
    standard_error = variance * float(np.sqrt(2 / (len(wins) - 1)))
    # In a whole league the mean is exactly .500.
    mean_variance = 0.0 if mean == 0.5 else variance / len(wins)
    return BirnbaumPrior(
        observed, luck, standard_error, harmonic_games, mean, mean_variance, ()
    ), sample


def build_home_field_columns() -> dict[str, pl.Expr]:
    """Return K and P where the home odds are P * K and the road odds P / K.

    `sd_luck_home_corrected` is the luck SD between equal teams at the season's mean multiplier.
    """
    home = pl.col("home_wins") / pl.col("home_losses")
    road = pl.col("road_wins") / pl.col("road_losses")
    is_defined = (home * road).is_finite() & (home * road > 0)
    multiplier = pl.when(is_defined).then((home / road).sqrt())
    mean = multiplier.mean().over("season")
    return {
        "home_multiplier": multiplier,
        "neutral_odds": pl.when(is_defined).then((home * road).sqrt()),
        "sd_luck_home_corrected": pl.col("sd_luck") * 2 * mean.sqrt() / (1 + mean),
    }


def build_expected_wins() -> pl.Expr:
    """Return the wins that runs scored and allowed imply."""
    games, runs, allowed = pl.col("wins") + pl.col("losses"), pl.col("runs"), pl.col("runs_allowed")
    exponent = ((runs + allowed) / games) ** _PYTHAGENPAT_POWER
    return (games / (1 + (allowed / runs) ** exponent)).fill_nan(None)
