"""Eric Daub's outcomes (2021), which group the events, and his prior on them."""

from collections.abc import Sequence

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.errors import InputError
from truetalent.inference.dirichlet import DirichletPrior
from truetalent.roles import EVENT_NAMES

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


def expand_outcome_prior(
    role: str, parameters: Sequence[float], league_rates: FloatArray
) -> DirichletPrior:
    """Divide each outcome's pseudo-count among its events, in the league's proportions."""
    check_outcome_prior(role, parameters)
    shares = get_outcome_matrix(role) * (league_rates[:, None] + 1e-12)
    return DirichletPrior(shares / shares.sum(axis=0) @ np.asarray(parameters, dtype=float))
