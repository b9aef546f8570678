"""The Dirichlet-multinomial model of Eric Daub's article (2021), with a given or fitted prior."""

from dataclasses import dataclass

import numpy as np
import scipy

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import ConvergenceError
from truetalent.inference.distributions import DirichletPosterior
from truetalent.inference.models import EventModel
from truetalent.inference.newton import maximize_batch


@dataclass(frozen=True)
class DirichletPrior(EventModel):
    """`alpha` has the pseudo-counts of each event, or of any other outcomes."""

    alpha: FloatArray

    def update(self, counts: FloatArray) -> DirichletPosterior:
        """Return the posterior given `counts`, one row per player."""
        return DirichletPosterior(self.alpha + np.atleast_2d(counts))


def fit_dirichlet(counts: FloatArray) -> DirichletPrior:
    """Fit a Dirichlet prior to `counts` (players by outcomes) by maximum likelihood.

    A weak penalty keeps the size finite where there is no spread.
    """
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
        raise ConvergenceError(
            "The Dirichlet prior did not converge. Use `method='beta-binomial'`."
        )
    alpha[is_observed] = np.exp(maxima.parameters[0])
    return DirichletPrior(alpha)
