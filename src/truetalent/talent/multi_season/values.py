"""What each stage is worth in wOBA or FIP."""

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.stats.events import EVENT_NAMES
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.stages import MINOR_EVENTS, differentiate_events

# Approximate worth above an out in play: wOBA's weights, and FIP's with the sign reversed.
_EVENT_VALUES = {
    "batting": {
        "bb": 0.7, "ibb": 0.7, "hbp": 0.7, "single": 0.9, "double": 1.25, "triple": 1.6, "hr": 2.0,
    },
    "pitching": {"so": 2.0, "bb": -3.3, "ibb": -3.3, "hbp": -0.3, "hit": -0.3, "hr": -13.3},
}  # fmt: skip


def compute_stage_values(panel: Panel, careers: Careers) -> FloatArray:
    """Return the worth of one SD of talent in each stage (stages by rows)."""
    role, rates = panel.role, panel.stages.rate_table[:, 1]
    values = np.array([_EVENT_VALUES[role].get(name, 0) for name in EVENT_NAMES[role]])
    jacobian = differentiate_events(rates, np.zeros((len(MINOR_EVENTS), rates.shape[1])), role)
    by_season = np.tensordot(values, jacobian, 1) * panel.talent_sd[:, 1]
    return np.asarray(by_season[:, careers.season - panel.first_season])


def compute_quality(panel: Panel, careers: Careers, states: FloatArray) -> FloatArray:
    """Return the worth of each row's state, in about SDs of overall talent."""
    values = compute_stage_values(panel, careers)
    return divide((values * states).sum(axis=0), np.linalg.norm(values, axis=0))
