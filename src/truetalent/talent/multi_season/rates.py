"""Filtered states as event rates."""

from dataclasses import replace

import numpy as np

from truetalent.arrays import FloatArray, IntArray
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.design import build_link
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.stages import MINOR_EVENTS, compose_events, differentiate_events
from truetalent.talent.posterior import EventPosterior

_MINOR_PRIOR_TRIALS = {"sf": 1500, "sh": 150, "other": 1500}


def regress_rate(
    panel: Panel,
    careers: Careers,
    count: FloatArray,
    exposure: FloatArray,
    prior_exposure: float,
    decay: float = 0.6,
) -> FloatArray:
    """Return each row's recent `count` per `exposure`, regressed toward the league's.

    Earlier seasons are relative to their own league and discounted by `decay` a season. The rate
    is NaN in a season that did not record the count.
    """
    count = count + 0 * exposure
    table = panel.league.tabulate_rates(count, exposure)
    league_rates = table[careers.locate_rows(panel)]
    expected = panel.league.expand_table(table) * exposure
    is_recorded = ~np.isnan(count) & (expected != 0)
    observed, expected = careers.sum_history(
        careers.select(np.where(is_recorded, [count, expected], 0)), decay
    )
    ratio = 1 + divide(observed - expected, expected + prior_exposure * league_rates)
    is_known = panel.league.find_recorded(count, panel.counts["trials"])
    return np.where(
        is_known[careers.season - panel.first_season], league_rates * ratio.clip(0), np.nan
    )


def _estimate_minor_rates(panel: Panel, careers: Careers, rows: IntArray) -> FloatArray:
    """Return the rates of `MINOR_EVENTS` (events by `rows`), regressed toward the league's."""
    rates = np.zeros((len(MINOR_EVENTS), len(rows)))
    if panel.role == "pitching":
        return rates
    x, trials = panel.counts, panel.counts["trials"]
    counted = x["ab"] + np.nansum([x[name] for name in ("bb", "hbp", "sh", "sf")], axis=0)
    counts = {**x, "other": np.maximum(trials - counted, 0)}
    for index, name in enumerate(MINOR_EVENTS):
        regressed = regress_rate(panel, careers, counts[name], trials, _MINOR_PRIOR_TRIALS[name])
        rates[index] = np.nan_to_num(regressed[rows]).clip(0, 0.5)
    return rates


def convert_states(
    panel: Panel, careers: Careers, rows: IntArray, mean: FloatArray, covariance: FloatArray
) -> EventPosterior:
    """Return the event rates of `rows` from states, which are in SDs of talent from the league."""
    link = build_link(panel, careers)
    link = replace(link, league_rates=link.league_rates[:, rows], talent_sd=link.talent_sd[:, rows])
    rates, minor_rates = (
        link.compute_rates(mean[:, rows]),
        _estimate_minor_rates(panel, careers, rows),
    )
    jacobian = differentiate_events(rates, minor_rates, panel.role) * link.compute_sd_scale(rates)
    jacobian = jacobian.transpose(2, 0, 1)
    return EventPosterior(
        np.ascontiguousarray(compose_events(rates, minor_rates, panel.role).T),
        jacobian @ covariance[..., rows].transpose(2, 0, 1) @ jacobian.mT,
    )
