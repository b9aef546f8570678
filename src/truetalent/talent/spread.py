"""The spread of talent in one population."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from truetalent.inference.gradient import differentiate
from truetalent.inference.subsampling import REGRESSION_TARGETS, BirnbaumPrior
from truetalent.stats.columns import read_input
from truetalent.talent.posterior import Estimate
from truetalent.talent.prior import Prior

SPREAD_COLUMNS = ("sd_observed", "sd_luck", "sd_talent", "lower", "upper")
MEAN_COLUMNS = {target: f"mean_{target.replace('-', '_')}" for target in REGRESSION_TARGETS}


def _convert_spread(estimate: Estimate, values: dict[str, Any]) -> dict[str, Any]:
    """Convert the base stat's spread to the stat's, for a player with the mean playing time."""
    stat, mean = estimate.stat, values["prior_mean"]
    inputs = {
        name: np.nanmean(read_input(estimate.lines, name))
        for name in stat.inputs
        if estimate.lines[name].count()
    }

    def convert(value: Any) -> Any:
        return stat.evaluate(lambda name: inputs.get(name, np.nan), value)

    slope = abs(differentiate(lambda point: convert(point[0]), np.array([mean])).item())
    means = values.keys() & {"prior_mean", *MEAN_COLUMNS.values()}
    return (
        values
        | {name: slope * values[name] for name in SPREAD_COLUMNS}
        | {name: convert(values[name]) for name in means}
    )


def summarize_spread(estimate: Estimate, min_trials: int, interval: float) -> dict[str, Any]:
    """Return the row of `estimate_spread` for the players with at least `min_trials`."""
    prior, value = estimate.prior, estimate.value
    is_member = estimate.observations.sample.trials >= min_trials
    members = estimate.observations.select_rows(is_member)
    value = replace(value, mean=value.mean[is_member], variance=value.variance[is_member])
    values = asdict(prior.summarize_spread(members, value, interval))
    if isinstance(prior, Prior) and isinstance(prior.model, BirnbaumPrior):
        values |= zip(MEAN_COLUMNS.values(), prior.model.candidate_means, strict=True)
    return {
        "season": estimate.season,
        "stat": estimate.stat.name,
        "method": prior.method,
        "player_count": members.lines.height,
        **(values if estimate.stat.base is None else _convert_spread(estimate, values)),
    }
