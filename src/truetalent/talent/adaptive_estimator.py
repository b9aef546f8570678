"""The estimator that makes no assumption about the population's shape."""

from dataclasses import dataclass

from truetalent.inference.adaptive_prior import AdaptivePrior, fit_adaptive_prior
from truetalent.options import Names, list_names
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.observations import Observations


@dataclass(frozen=True)
class AdaptiveEstimator(TalentEstimator):
    """An average of mixtures of beta priors for a proportion, and of normal ones otherwise.

    Parameters:
        prior_by: Columns by which the prior's location varies.
    """

    name = "adaptive"
    prior_by: Names = None

    def _get_prior_columns(self, lines: PlayerSeasons) -> tuple[str, ...]:
        return tuple(list_names(self.prior_by))

    def fit_model(self, members: Observations) -> AdaptivePrior:
        return fit_adaptive_prior(members.sample)
