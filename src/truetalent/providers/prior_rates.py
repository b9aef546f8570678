"""The rates to expect of an update's players, from their earlier seasons."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, divide

_SEASON_DECAY = 0.6
# Debutants, part-timers and regulars each depart from their regressed rates in their own way.
# The bounds are shares of the largest exposure in one season.
_EXPERIENCE_BINS = np.array([0, 0.3])
_CALIBRATION_PRIOR_COUNT = 100


@dataclass(frozen=True)
class RecentHistory:
    """Earlier `lines` of a role, and the update's `rows`. Both have `is_in_role`."""

    lines: pl.DataFrame
    rows: pl.DataFrame

    def predict_rate(
        self, counts: FloatArray, exposures: FloatArray, prior_exposure: float
    ) -> tuple[FloatArray, FloatArray]:
        """Return each row's regressed rate of `counts`, and the exposure that supports it.

        `counts` and `exposures` follow `lines`. The rate is NaN if the last season lacks either.
        """
        is_recorded = ~np.isnan(counts + exposures)
        counts, exposures = np.where(is_recorded, [counts, exposures], 0)
        seasons = self.lines["season"].to_numpy()
        lags = seasons.max() - seasons
        cells, cell_count = 2 * lags + self.lines["is_in_role"].to_numpy(), 2 * lags.max() + 2
        sums, sizes = (np.bincount(cells, x, cell_count).astype(float) for x in (counts, exposures))
        league_rates = divide(sums, sizes)
        expected = league_rates[cells] * exposures
        latest = np.where(sizes[:2] > 0, league_rates[:2], league_rates[1] if sizes[1] else np.nan)
        rates = latest[self.rows["is_in_role"].to_numpy().astype(np.intp)]

        # Each line is predicted too, from the seasons before it, to calibrate the prediction.
        identifiers = pl.concat([self.lines["player_id"], self.rows["player_id"]])
        players = identifiers.rank("dense").to_numpy()
        totals = np.zeros((3, len(identifiers) + 1, lags.max() + 1))
        for total, values in zip(totals, (counts, expected, exposures), strict=True):
            np.add.at(total, (players[: len(lags)], lags), values)
        gaps = (
            np.arange(lags.max() + 1) - np.pad(lags, (0, len(rates)), constant_values=-1)[:, None]
        )
        weights = np.where(gaps > 0, _SEASON_DECAY ** (gaps - 1.0), 0)
        observed, predicted, evidence = np.vecdot(totals[:, players], weights)
        prior = prior_exposure * np.concatenate([league_rates[cells], rates])
        past, ratios = np.split(1 + divide(observed - predicted, predicted + prior), [len(lags)])
        experience = np.digitize(evidence, _EXPERIENCE_BINS * exposures.max(), right=True)
        past_groups, groups = np.split(experience, [len(lags)])
        is_scored = (lags < lags.max()) & self.lines["is_in_role"].to_numpy()
        actual, forecast = (
            np.bincount(past_groups, values * is_scored, len(_EXPERIENCE_BINS) + 1).astype(float)
            for values in (counts, past * expected)
        )
        calibration = 1 + divide(actual - forecast, forecast + _CALIBRATION_PRIOR_COUNT)
        return rates * ratios * calibration[groups], evidence[len(lags) :] + prior_exposure
