"""Talent in a season, from that season and the player's earlier ones."""

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, IntArray
from truetalent.lines import PLAYER_SEASON
from truetalent.schema import Dataset
from truetalent.stats.events import EVENT_NAMES
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.model import estimate_states
from truetalent.talent.multi_season.panel import Panel, build_panel
from truetalent.talent.multi_season.parameters import find_parameter_season, load_parameters
from truetalent.talent.multi_season.rates import convert_states
from truetalent.talent.multi_season.support import find_season_defect
from truetalent.talent.posterior import EventPosterior

# The filter starts this many seasons before the last one that its parameters saw.
HISTORY_SEASONS = 8


def find_unsupported_reason(dataset: Dataset, role: str, lines: pl.DataFrame) -> str | None:
    """Return why the model cannot serve `lines` of one season and league group, or None."""
    season, league_group = lines["season"][0], lines["league_group"][0]
    return find_season_defect(dataset, role, season, league_group, needs_history=True)


def _filter_lines(panel: Panel, label: int, lines: IntArray) -> EventPosterior:
    """Return the posterior of the panel's `lines` under the parameter set `label`."""
    last_season = panel.first_season + int(panel.league.season_index[lines].max())
    is_selected: BoolArray = np.isin(panel.player_index, panel.player_index[lines])
    careers = arrange_careers(panel, range(label - HISTORY_SEASONS, last_season + 1), is_selected)
    states = estimate_states(load_parameters(panel.role, label), build_design(panel, careers))
    mean = states.mean + states.context
    return convert_states(panel, careers, careers.find_rows(lines), mean, states.covariance)


def estimate_event_rates(dataset: Dataset, role: str, lines: pl.DataFrame) -> EventPosterior:
    """Return each line's true event rates in its own season, park and league.

    No row depends on a later season or on the other rows. Rows that cannot be served are NaN.
    """
    event_count = len(EVENT_NAMES[role])
    rates = np.full((lines.height, event_count), np.nan)
    covariance = np.full((lines.height, event_count, event_count), np.nan)
    keys = lines.select(*PLAYER_SEASON, "league_group").with_row_index("row")
    for (league_group,), group in keys.group_by("league_group"):
        labels = {
            season: label
            for season in group["season"].unique()
            if not find_season_defect(dataset, role, season, league_group, needs_history=True)
            and (label := find_parameter_season(role, season))
        }
        if not labels:
            continue
        first_season = min(labels.values()) - HISTORY_SEASONS
        panel = build_panel(dataset, role, league_group, first_season, max(labels))
        located = (
            group.join(panel.lines.select(PLAYER_SEASON).with_row_index("line"), on=PLAYER_SEASON)
            .with_columns(label=pl.col("season").replace_strict(labels, default=None))
            .drop_nulls("label")
        )
        for (label,), part in located.group_by("label"):
            posterior = _filter_lines(panel, label, part["line"].to_numpy().astype(np.intp))
            rows = part["row"].to_numpy()
            rates[rows], covariance[rows] = posterior.rates, posterior.covariance
    return EventPosterior(rates, covariance)
