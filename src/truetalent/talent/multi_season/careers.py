"""Careers as consecutive seasons, missed ones included, in the filter's order."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.data.lines import MAIN_GROUP
from truetalent.talent.multi_season.league_rates import LOOKBACK_SEASONS
from truetalent.talent.multi_season.panel import Panel


@dataclass(frozen=True)
class Careers:
    """One row per player and season, ordered by career step and then by career length.

    `line` is the player's latest line in the panel, and `is_played` says whether it is of the
    row's season. `previous` is the row of the season before, or -1. A career `is_censored` if it
    began, or may have begun, before its first row. A gap within a career `is_elsewhere`, and
    says nothing of talent, if the data lacks that season or is outside the main league group, where
    players moved between leagues. So is an absence from an update that lists only some players.
    """

    line: IntArray
    season: IntArray
    is_played: BoolArray
    is_elsewhere: BoolArray
    is_censored: BoolArray
    previous: IntArray
    step_sizes: tuple[int, ...]

    def select(self, values: FloatArray) -> FloatArray:
        """Return the panel's `values` (lines last) for each row, 0 in a missed season."""
        return np.where(self.is_played, values[..., self.line], 0)

    def locate_rows(self, panel: Panel) -> tuple[IntArray, IntArray]:
        """Return each row's index into a table of populations by seasons."""
        is_in_role = panel.league.is_in_role[self.line]
        return is_in_role.astype(np.intp), self.season - panel.first_season

    def find_rows(self, lines: IntArray) -> IntArray:
        """Return the row in which each of the panel's `lines` was played."""
        rows = np.zeros(self.line.max() + 1, dtype=np.intp)
        rows[self.line[self.is_played]] = np.flatnonzero(self.is_played)
        return rows[lines]

    def lag(self, values: FloatArray) -> FloatArray:
        """Return each row's value of the season before: 0 at a debut, its own if censored."""
        return np.where(self.previous >= 0, values[..., self.previous], values * self.is_censored)

    def sum_history(self, values: FloatArray, decay: float) -> FloatArray:
        """Return each row's sum over the career so far, discounted by `decay` a season."""
        total = values.astype(float)
        starts = list(accumulate(self.step_sizes, initial=0))
        for parent, start, size in zip(starts, starts[1:], self.step_sizes[1:], strict=False):
            total[..., start : start + size] += decay * total[..., parent : parent + size]
        return total


def arrange_careers(
    panel: Panel, seasons: range, is_selected: BoolArray, extra_seasons: int = 0
) -> Careers:
    """Arrange the selected lines of `seasons`, of which there must be one.

    Each career continues for up to `extra_seasons` missed seasons. A player's seasons inside and
    outside the role are separate careers.
    """
    season = panel.league.season_index + panel.first_season
    identity = 2 * panel.player_index + panel.league.is_in_role
    lines = np.flatnonzero(is_selected & (season >= seasons.start) & (season < seasons.stop))
    lines = lines[np.argsort(identity[lines], kind="stable")]
    keys, first, career = np.unique(identity[lines], return_index=True, return_inverse=True)
    debut, final = season[lines[first]], np.maximum.reduceat(season[lines], first)
    is_earlier = (season < seasons.start) & (season > seasons.start - LOOKBACK_SEASONS)
    is_censored = np.isin(keys, identity[is_earlier & is_selected]) | ~np.isin(debut - 1, season)
    lengths = np.minimum(final + extra_seasons, seasons[-1]) - debut + 1
    order = np.argsort(-lengths, kind="stable")
    is_active = np.arange(lengths.max())[:, None] < lengths[order]
    grid = np.full(is_active.shape, -1)
    grid[season[lines] - debut[career], np.argsort(order)[career]] = lines
    step, rank = np.nonzero(is_active)
    step_sizes = is_active.sum(axis=1)
    row_seasons, is_played = debut[order][rank] + step, grid[is_active] >= 0
    is_separate = panel.lines["league_group"][0] != MAIN_GROUP
    is_gap = (is_separate | ~np.isin(row_seasons, season)) & (row_seasons < final[order][rank])
    is_subset = panel.league.reference != np.arange(len(panel.league.reference))
    is_unlisted = is_subset[row_seasons - panel.first_season] & (
        row_seasons == final[order][rank] + 1
    )
    return Careers(
        line=np.maximum.accumulate(grid)[is_active],
        season=row_seasons,
        is_played=is_played,
        is_elsewhere=(is_gap | is_unlisted) & ~is_played,
        is_censored=is_censored[order][rank],
        previous=np.where(step > 0, np.arange(len(step)) - step_sizes[step - 1], -1),
        step_sizes=tuple(step_sizes.tolist()),
    )
