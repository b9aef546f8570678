"""Two player-seasons: which they are, and the difference in their talent."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
import scipy

from truetalent.data.dataset import Dataset
from truetalent.data.player_roles import identify_player, list_player_roles, select_career
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.distributions import get_normal_quantile
from truetalent.options import SeasonOption, parse_seasons
from truetalent.stats.columns import build_quality_sign
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import STATS
from truetalent.stats.support import StatOption, is_supported, resolve_stats
from truetalent.talent.career_talent import combine_estimates
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.posterior import Posterior

_ADJUSTED_STAT_NAMES = {"batting": "wrc_plus", "pitching": "fip_minus"}


def _assign_seasons(season: SeasonOption) -> tuple[int | None, int | None]:
    """Return each player's season: one for both, two in order, or the ends of a range."""
    if season is None:
        return None, None
    parts = season.split(",") if isinstance(season, str) else season
    years = [
        year
        for part in (parts if isinstance(parts, Iterable) else [parts])
        for year in parse_seasons(part)
    ]
    if not years or (len(years) > 2 and years != list(range(years[0], years[-1] + 1))):
        raise InputError(
            f"`season` takes one season, or one for each player as in 1927,2022; got {season}."
        )
    return years[0], years[-1]


def identify_pair(
    dataset: Dataset, names: Sequence[str], season: SeasonOption, roles: Sequence[str]
) -> tuple[str, list[tuple[str, list[Any]]]]:
    """Return the shared role, and each player's identifier and candidate seasons.

    A name may end in its season. The default is the last that both played, or else any of his own.
    """
    sides, own_roles = [], []
    for name, year in zip(names, _assign_seasons(season), strict=True):
        if match := re.fullmatch(r"(.+?)[\s:@]+((?:18|19|20)[0-9]{2})", name.strip()):
            name, year = match[1], int(match[2])
        sides.append((identify_player(dataset, name, year), year))
        own_roles.append(list_player_roles(dataset, sides[-1][0], roles, year))
    if not (shared_roles := [role for role in own_roles[0] if role in own_roles[1]]):
        raise InputError(
            f"The first player's main role is {own_roles[0][0]} and the second's is "
            f"{own_roles[1][0]}. Give `role` to compare them anyway."
        )
    careers = [
        select_career(dataset, player_id, shared_roles[0])["season"].unique().sort().to_list()
        for player_id, _ in sides
    ]
    shared = [year for year in careers[0] if year in careers[1]]
    if shared and not any(year for _, year in sides):
        # With an update, each player's last season is the most that is known of him.
        is_current = any(dataset.season_in_progress in career for career in careers)
        careers = [(career if is_current else shared)[-1:] for career in careers]
    pair = [(i, [year] if year else years) for (i, year), years in zip(sides, careers, strict=True)]
    if pair[0] == pair[1]:
        raise InputError(
            'Both names are the same player-season. Give two seasons, as in "Mike Trout 2012".'
        )
    return shared_roles[0], pair


def find_peak_season(
    estimator: TalentEstimator, lines: PlayerSeasons, career: PlayerSeasons, stat: StatOption
) -> int | None:
    """Return the full season of a player's `career` with his best talent in `stat`.

    Without `stat`, that is wRC+ or FIP-, where the lines support it.
    """
    adjusted = STATS[lines.role][_ADJUSTED_STAT_NAMES[lines.role]]
    stat = stat or (adjusted if is_supported(career.frame, adjusted) else None)
    stats = resolve_stats(lines.dataset, career.frame, lines.role, stat)
    peaks = combine_estimates(estimator.fit(lines, stats[0]).predict(career), 1).estimates[0].lines
    season: int | None = peaks.sort("is_default_league")["season"][-1]
    return season


def lead_with_adjusted_stat(sides: Sequence[Posterior]) -> list[Posterior]:
    """Put wRC+ or FIP- first, unless the two lines share their season, league and park."""
    first, second = (side.estimates[0] for side in sides)
    context = ("season", "league", "park_factor")
    if first.lines.select(context).equals(second.lines.select(context)):
        return list(sides)
    name = _ADJUSTED_STAT_NAMES[first.stat.role]
    return [
        replace(side, estimates=tuple(sorted(side.estimates, key=lambda e: e.stat.name != name)))
        for side in sides
    ]


def compare_estimates(
    first: pl.DataFrame, second: pl.DataFrame, role: str, interval: float
) -> pl.DataFrame:
    """Return the difference in each stat of two players' rows, taken as independent normals."""
    rows = first.select("stat", first="estimate", first_sd="sd").join(
        second.select("stat", second="estimate", second_sd="sd"), on="stat", maintain_order="left"
    )
    if rows.is_empty():
        raise InsufficientDataError("The two seasons record no stat in common.")
    difference = pl.col("first") - pl.col("second")
    deviation = (pl.col("first_sd") ** 2 + pl.col("second_sd") ** 2).sqrt()
    margin = get_normal_quantile(interval) * deviation
    scores = rows.select((build_quality_sign(role) * difference / deviation).fill_nan(0))
    return rows.select(
        "stat",
        difference.alias("difference"),
        (difference - margin).alias("lower"),
        (difference + margin).alias("upper"),
        pl.Series("probability_better", scipy.special.ndtr(scores.to_series().to_numpy())),
        pl.exclude("stat"),
    )
