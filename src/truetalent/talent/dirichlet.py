"""The Dirichlet-multinomial model of Eric Daub's article (2021), with a given or fitted prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import scipy

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import ConvergenceError, InputError
from truetalent.stats.events import EVENT_NAMES
from truetalent.talent.newton import maximize_batch
from truetalent.talent.posterior import DirichletPosterior
from truetalent.talent.sample import FitSettings

if TYPE_CHECKING:
    from truetalent.talent.observations import Observations

# The article's outcomes, and their counterparts for pitchers, as groups of events.
OUTCOMES = {
    "batting": {
        "out": ("out", "so", "sf", "sh"),
        "walk": ("bb", "ibb", "hbp"),
        "single": ("single",),
        "double": ("double",),
        "triple": ("triple",),
        "home run": ("hr",),
    },
    "pitching": {
        "out in play": ("out",),
        "strikeout": ("so",),
        "walk": ("bb", "ibb", "hbp"),
        "hit in play": ("hit",),
        "home run": ("hr",),
    },
}
DAUB_PRIOR = (12.0, 1.0, 2.0, 0.05, 0.01, 0.03)
# The pitchers' counterpart: 15 batters faced, at the league's rates times these factors.
_PESSIMISTIC_SIZE, _PESSIMISTIC_FACTORS = 15, (0.9, 0.6, 1.5, 1.1, 1.8)


def get_outcome_matrix(role: str) -> FloatArray:
    """Return the indicator matrix, events by outcomes."""
    return np.array(
        [np.isin(EVENT_NAMES[role], group) for group in OUTCOMES[role].values()], float
    ).T


def build_pessimistic_prior(role: str, outcome_rates: FloatArray) -> FloatArray:
    """Return Daub's prior or, for pitchers, its counterpart at the league's `outcome_rates`."""
    if role == "batting":
        return np.array(DAUB_PRIOR)
    rates = outcome_rates * _PESSIMISTIC_FACTORS
    return np.maximum(_PESSIMISTIC_SIZE * rates / rates.sum(), 0.01)


def check_outcome_prior(role: str, parameters: Sequence[float]) -> None:
    """Require one positive parameter per outcome."""
    if len(parameters) != len(OUTCOMES[role]) or not all(0 < p <= 1e6 for p in parameters):
        raise InputError(
            f"A {role} Dirichlet prior takes {len(OUTCOMES[role])} positive numbers up to a "
            f"million ({', '.join(OUTCOMES[role])}); got {','.join(f'{p:g}' for p in parameters)}."
        )


@dataclass(frozen=True)
class DirichletPrior:
    """Pseudo-counts of each event, or of any other outcomes."""

    alpha: FloatArray

    @classmethod
    def from_outcomes(
        cls, role: str, parameters: Sequence[float], league_rates: FloatArray
    ) -> Self:
        """Divide each outcome's pseudo-count among its events, in the league's proportions."""
        check_outcome_prior(role, parameters)
        shares = get_outcome_matrix(role) * (league_rates[:, None] + 1e-12)
        return cls(shares / shares.sum(axis=0) @ np.asarray(parameters, dtype=float))

    def update(self, counts: FloatArray) -> DirichletPosterior:
        """Return the posterior given `counts`, one row per player."""
        return DirichletPosterior(self.alpha + np.atleast_2d(counts))


def fit_dirichlet(counts: FloatArray) -> DirichletPrior:
    """Fit by maximum likelihood, with a weak penalty that keeps the size finite without spread."""
    sums = counts.sum(axis=0)
    is_observed = sums > 0
    alpha = np.zeros(len(sums))
    if is_observed.sum() < 2:
        return DirichletPrior(sums + 0.5 / len(sums))
    counts = counts[:, is_observed]
    totals = counts.sum(axis=1)

    def objective(log_alpha: FloatArray, _: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        gammaln, digamma, zeta = scipy.special.gammaln, scipy.special.digamma, scipy.special.zeta
        prior = np.exp(log_alpha[0])
        size = prior.sum()
        value = (gammaln(prior + counts) - gammaln(prior)).sum()
        value += (gammaln(size) - gammaln(size + totals)).sum()
        slope = (digamma(prior + counts) - digamma(prior)).sum(axis=0)
        slope += (digamma(size) - digamma(size + totals)).sum()
        own = (zeta(2, prior) - zeta(2, prior + counts)).sum(axis=0)
        shared = (zeta(2, size) - zeta(2, size + totals)).sum()
        # The hyperprior is flat on the SD of talent, which varies as (size + 1) ** -0.5.
        value += np.log(size) - 1.5 * np.log1p(size)
        slope += 1 / size - 1.5 / (size + 1)
        shared += 1.5 / (size + 1) ** 2 - 1 / size**2
        information = np.diag(prior**2 * own - prior * slope) - shared * np.outer(prior, prior)
        return np.array([value]), (prior * slope)[None], information[None]

    start = np.log(100 * sums[is_observed] / sums.sum())
    maxima = maximize_batch(objective, start[None], tolerance=1e-6)
    if not maxima.is_converged[0]:
        raise ConvergenceError("The Dirichlet prior did not converge. Use --method beta-binomial.")
    alpha[is_observed] = np.exp(maxima.parameters[0])
    return DirichletPrior(alpha)


def fit_dirichlet_prior(observations: Observations, _settings: FitSettings) -> DirichletPrior:
    """Fit the `dirichlet` estimator. An event that nobody had keeps the league's smoothed rate."""
    alpha = fit_dirichlet(observations.events.counts).alpha
    return DirichletPrior(np.where(alpha > 0, alpha, alpha.sum() * observations.league.rates))
