"""Filtered states as event rates."""

from dataclasses import dataclass, replace

import numpy as np

from truetalent.arrays import FloatArray, IntArray, divide
from truetalent.inference.distributions import NormalRates
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.design import build_link
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.stages import MINOR_EVENTS, compose_events, differentiate_events

_MINOR_PRIOR_TRIALS = {"sf": 1500, "sh": 150, "other": 1500}


@dataclass(frozen=True)
class CountHistory:
    """A count per exposure.

    `league_rates` are populations by seasons, NaN where unrecorded. `totals` are each line's
    observed and expected count.
    """

    league_rates: FloatArray
    totals: FloatArray

    def regress(
        self, panel: Panel, careers: Careers, prior_exposure: float, decay: float = 0.6
    ) -> FloatArray:
        """Return each row's recent rate, regressed toward the league's.

        Earlier seasons are relative to their own league and discounted by `decay` a season.
        """
        league_rates = self.league_rates[careers.locate_rows(panel)]
        observed, expected = careers.sum_history(careers.select(self.totals), decay)
        ratio = 1 + divide(observed - expected, expected + prior_exposure * league_rates)
        return np.asarray(league_rates * ratio.clip(0))


def tabulate_count(panel: Panel, count: FloatArray, exposure: FloatArray) -> CountHistory:
    """Return the history of `count` per `exposure`, which have one value per line."""
    league, count = panel.league, count + 0 * exposure
    table = league.tabulate_rates(count, exposure)
    expected = league.expand_table(table) * exposure
    return CountHistory(
        np.where(league.find_recorded(count, panel.counts["trials"]), table, np.nan),
        np.where(~np.isnan(count) & (expected != 0), [count, expected], 0),
    )


def _tabulate_minor_events(panel: Panel) -> dict[str, CountHistory]:
    x, trials = panel.counts, panel.counts["trials"]
    counted = x["ab"] + np.nansum([x[name] for name in ("bb", "hbp", "sh", "sf")], axis=0)
    counts = {**x, "other": np.maximum(trials - counted, 0)}
    return {name: tabulate_count(panel, counts[name], trials) for name in MINOR_EVENTS}


def _estimate_minor_rates(panel: Panel, careers: Careers, rows: IntArray) -> FloatArray:
    """Return the rates of `MINOR_EVENTS` (events by `rows`)."""
    if panel.role == "pitching":
        return np.zeros((len(MINOR_EVENTS), len(rows)))
    rates = [
        history.regress(panel, careers, _MINOR_PRIOR_TRIALS[name])[rows]
        for name, history in _tabulate_minor_events(panel).items()
    ]
    return np.asarray(np.nan_to_num(rates).clip(0, 0.5))


def convert_states(
    panel: Panel, careers: Careers, rows: IntArray, mean: FloatArray, covariance: FloatArray
) -> NormalRates:
    """Return the event rates of `rows` from states, which are in SDs of talent from the league."""
    link = build_link(panel, careers)
    link = replace(link, league_rates=link.league_rates[:, rows], talent_sd=link.talent_sd[:, rows])
    rates, minor_rates = (
        link.compute_rates(mean[:, rows]),
        _estimate_minor_rates(panel, careers, rows),
    )
    jacobian = differentiate_events(rates, minor_rates, panel.role) * link.compute_sd_scale(rates)
    jacobian = jacobian.transpose(2, 0, 1)
    return NormalRates(
        np.ascontiguousarray(compose_events(rates, minor_rates, panel.role).T),
        jacobian @ covariance[..., rows].transpose(2, 0, 1) @ jacobian.mT,
    )
