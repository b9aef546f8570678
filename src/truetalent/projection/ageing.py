"""Ageing curves: the filter's expected change from each age to the next, chained."""

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.errors import InsufficientDataError
from truetalent.projection.advance import filter_careers
from truetalent.roles import EVENT_NAMES
from truetalent.talent.multi_season.history import HISTORY_SEASONS
from truetalent.talent.multi_season.limitations import find_season_limitation
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import find_parameter_season, load_parameters
from truetalent.talent.multi_season.rates import convert_states

AGEING_EVENTS = {
    "batting": ("so", "bb", "single", "double", "triple", "hr"),
    "pitching": ("so", "bb", "hbp", "hit", "hr"),
}
REFERENCE_AGE = 27
_AGES = np.arange(21, 39)
# Neighbouring ages share their changes through a normal kernel of this SD, in years.
_BANDWIDTH = 1.0


def compute_ageing_curves(
    dataset: Dataset, role: str, last_season: int, league_group: str
) -> pl.DataFrame:
    """Return each event's rate by age, as a ratio to its rate at `REFERENCE_AGE`.

    Players count whether or not they played again, so survivors do not bias the curves.
    """
    reason = find_season_limitation(dataset, role, last_season, league_group, needs_history=False)
    parameter_season = find_parameter_season(role, last_season)
    if reason or parameter_season is None:
        raise InsufficientDataError(f"`ageing` needs the multi-season method, but {reason}.")
    seasons = range(parameter_season - HISTORY_SEASONS, last_season + 1)
    panel = build_panel(dataset, role, league_group, seasons.start, last_season)
    histories = filter_careers(
        panel, load_parameters(role, parameter_season), seasons, panel.league.is_in_role
    )
    careers, states = histories.design.careers, histories.states
    ages = panel.lines["age"].cast(pl.Float64).to_numpy()[careers.line]
    rows = np.flatnonzero(careers.is_played & ~np.isnan(ages))
    if not len(rows):
        raise InsufficientDataError(f"`ageing` needs ages, which {dataset.source} lacks.")
    kernel = np.exp(-(((_AGES[:-1, None] - ages[rows]) / _BANDWIDTH) ** 2).clip(max=200) / 2)
    weights = kernel * histories.design.share[rows]
    before, after = (
        weights @ convert_states(panel, careers, rows, mean, states.covariance).rates
        for mean in (states.mean, states.next_mean)
    )
    changes = np.divide(after, before, out=np.full_like(after, np.nan), where=before > 0)
    curves = np.vstack([np.ones(changes.shape[1]), changes.cumprod(axis=0)])
    curves /= curves[_AGES == REFERENCE_AGE]
    columns = {name: curves[:, EVENT_NAMES[role].index(name)] for name in AGEING_EVENTS[role]}
    return pl.DataFrame({"age": _AGES, **columns}, nan_to_null=True)
