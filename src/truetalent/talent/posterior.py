"""The posterior that every estimator returns, and its summary for one stat."""

from dataclasses import dataclass

from truetalent.arrays import FloatArray


@dataclass(frozen=True)
class EventPosterior:
    """Mean (players by events) and covariance of each player's true event rates."""

    rates: FloatArray
    covariance: FloatArray
