"""The scale on which each role's talent drifts. A state is in SDs of talent from the league."""

from dataclasses import dataclass

import numpy as np

from truetalent.arrays import FloatArray, divide

# A rate below this share of the league's decays exponentially, and so stays positive.
_LINEAR_LIMIT = 0.25


def _keep_positive(ratio: FloatArray) -> FloatArray:
    decayed = _LINEAR_LIMIT * np.exp(np.minimum(ratio / _LINEAR_LIMIT - 1, 0))
    return np.where(ratio < _LINEAR_LIMIT, decayed, ratio)


@dataclass(frozen=True)
class Link:
    """States that are linear in the rates. NamedArrays are stages by rows."""

    league_rates: FloatArray
    talent_sd: FloatArray

    def compute_rates(self, states: FloatArray) -> FloatArray:
        """Return the stage rates of `states`."""
        league, shift = self.league_rates, self.talent_sd * states
        successes = league * _keep_positive(1 + divide(shift, league))
        failures = (1 - league) * _keep_positive(1 - divide(shift, 1 - league))
        return successes / (successes + failures)

    def compare_variance(self, rates: FloatArray) -> FloatArray:
        """Return the binomial variance at `rates` over that at the league's, 1 if unrecorded."""
        league = self.league_rates * (1 - self.league_rates)
        return 1 + divide(rates * (1 - rates) - league, league)

    def compute_sd_scale(self, rates: FloatArray) -> FloatArray:
        """Return the SD of `rates` per SD of state. It grows with the rate, as noise does."""
        return np.asarray(self.talent_sd * np.sqrt(self.compare_variance(rates)))

    def linearize(self, deviations: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the state at linear `deviations`, and the deviations' slope in the state."""
        return deviations, np.ones_like(deviations)


class LogitLink(Link):
    """States that are linear in the log odds."""

    @property
    def _log_odds_sd(self) -> FloatArray:
        return divide(self.talent_sd, self.league_rates * (1 - self.league_rates))

    def compute_rates(self, states: FloatArray) -> FloatArray:
        """Return the stage rates of `states`."""
        successes = self.league_rates * np.exp((self._log_odds_sd * states).clip(-5, 5))
        return np.asarray(successes / (successes + 1 - self.league_rates))

    def compute_sd_scale(self, rates: FloatArray) -> FloatArray:
        """Return the SD of `rates` per SD of state."""
        return self.talent_sd * self.compare_variance(rates)

    def linearize(self, deviations: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the state at linear `deviations`, and the deviations' slope in the state."""
        league = self.league_rates
        rates = super().compute_rates(deviations)
        odds_ratio = 1 + divide(rates - league, league * (1 - rates))
        slope = self.compare_variance(rates)
        states = divide(np.log(odds_ratio), self._log_odds_sd)
        # The tangent continues to deviations beyond the range of rates.
        return states + (deviations - divide(rates - league, self.talent_sd)) / slope, slope


# Log odds project pitchers more accurately than rates do, and batters less.
LINKS: dict[str, type[Link]] = {"batting": Link, "pitching": LogitLink}
