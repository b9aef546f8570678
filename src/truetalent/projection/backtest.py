"""Walk-forward projections joined to outcomes, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import PLAYER_SEASON
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import SeasonOption, describe_seasons
from truetalent.projection.marcel import MARCEL
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import (
    list_league_groups,
    resolve_projected_seasons,
    select_leagues,
)
from truetalent.projection.scoring import (
    SCORED_STATS,
    build_scored_rate,
    compute_rmse,
    link_outcomes,
    match_scored,
    select_outcomes,
)
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.roles import PLAYING_TIME
from truetalent.talent.multi_season.history import MULTI_SEASON

CALIBRATION_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# The scored unit of playing time, and its size in PA or outs.
_UNITS = {"batting": ("pa", 1), "pitching": ("innings", 3)}
_DEFAULT_SEASON_COUNT = 11
_BAND_LIMITS = {"batting": (20, 100, 300, 500), "pitching": (5, 20, 50, 100)}


@dataclass(frozen=True)
class Backtest:
    """One row per `system` and projected player, and the default method's `projections`.

    A row has the projected `rate` and `playing_time`, the `actual` rate and playing time
    (`weight`), and the `marcel` and `default` rates. `is_covered` tests the interval at the actual
    playing time, and `coverage` lists that test for each of `CALIBRATION_LEVELS`.
    """

    role: str
    rows: pl.DataFrame
    projections: Sequence[Projection]

    @property
    def played(self) -> pl.DataFrame:
        """The rows that have a rate to score."""
        return self.rows.drop_nulls(["actual", "marcel", "default"])

    def score_rates(self, keys: Sequence[str]) -> pl.DataFrame:
        """Score `rate` within `keys`, against Marcel's on the same rows."""
        scores = (
            part.select(
                pl.first(*keys),
                stat=pl.lit(SCORED_STATS[self.role]),
                player_count=pl.len(),
                rmse=compute_rmse("rate"),
                marcel_ratio=compute_rmse("rate") / compute_rmse("marcel"),
                coverage=pl.col("is_covered").mean(),
                default_ratio=compute_rmse("default") / compute_rmse("marcel"),
            )
            for part in self.played.partition_by(keys)
        )
        return pl.concat(scores).fill_nan(None)

    def score_playing_time(self, keys: Sequence[str]) -> pl.DataFrame:
        """Score `playing_time` within `keys`, counting those who did not play as 0."""
        rmse, marcel = (
            ((pl.col(name) - pl.col("weight")) ** 2).mean().sqrt()
            for name in ("playing_time", "marcel_playing_time")
        )
        return (
            self.rows.filter("is_scored")
            .group_by(keys, maintain_order=True)
            .agg(player_count=pl.len(), rmse=rmse, marcel_ratio=rmse / marcel)
            .with_columns(stat=pl.lit(_UNITS[self.role][0]))
            .fill_nan(None)
        )

    def score_bands(self) -> pl.DataFrame:
        """Return the default method's coverage in bands of actual playing time."""
        limits = _BAND_LIMITS[self.role]
        inner = (f"{low}-{high}" for low, high in pairwise(limits))
        labels = [f"up to {limits[0]}", *inner, f"over {limits[-1]}"]
        band = pl.col("weight").cut(limits, labels=labels).cast(pl.String)
        levels = [pl.col("coverage").list.get(i).mean() for i in range(len(CALIBRATION_LEVELS))]
        return (
            self.played.filter(pl.col("is_covered").is_not_null(), system=MULTI_SEASON)
            .sort("weight")
            .group_by(band=band, maintain_order=True)
            .agg(
                player_count=pl.len(), coverage=pl.mean("is_covered"), levels=pl.concat_list(levels)
            )
        )


def _test_coverage(projection: Projection, actual: pl.DataFrame, interval: float) -> pl.Series:
    stat = SCORED_STATS[projection.role]
    bounds = projection.compute_bounds(stat, interval)
    lower, upper = (pl.Series(bound, nan_to_null=True) for bound in bounds)
    return (actual[stat] >= lower) & (actual[stat] <= upper)


def _tabulate(projection: Projection, outcomes: pl.DataFrame, interval: float) -> pl.DataFrame:
    role = projection.role
    matched, actual = link_outcomes(projection, outcomes)
    playing_time = pl.col(PLAYING_TIME[role]).fill_null(0) / _UNITS[role][1]
    levels = [_test_coverage(matched, actual, level) for level in CALIBRATION_LEVELS]
    return projection.lines.select(
        *(*PLAYER_SEASON, "league", "league_group"),
        *actual.select(actual=build_scored_rate(role), weight=playing_time),
        is_scored=match_scored(role),
        rate=build_scored_rate(role),
        playing_time=playing_time,
        is_covered=_test_coverage(matched, actual, interval),
        coverage=pl.concat_list(levels),
    )


def _resolve_scored_seasons(dataset: Dataset, role: str, season: SeasonOption) -> list[int]:
    available = list(filter(None, dataset.list_seasons(role)))
    scorable = [year for year in available if year - 1 in available]
    if not scorable:
        raise InsufficientDataError(
            f"A backtest needs two consecutive seasons, which {dataset.source} lacks. "
            'Give each file its season, as in `data="2024=PATH"`.'
        )
    if season is None:
        return scorable[-_DEFAULT_SEASON_COUNT:]
    requested = resolve_projected_seasons(dataset, role, season)
    selected = [year for year in requested if year in scorable]
    if not selected or requested[-1] > scorable[-1]:
        raise InputError(
            f"{dataset.source} has no outcomes for {requested[-1]}. Choose seasons in "
            f"{describe_seasons(scorable)}."
        )
    return selected


def walk_forward(
    dataset: Dataset, role: str, season: SeasonOption, leagues: Sequence[str], interval: float
) -> Backtest:
    """Project `season`, by default the last 11, by the default method and by Marcel."""
    seasons, frames, defaults = _resolve_scored_seasons(dataset, role, season), [], []
    groups = list_league_groups(dataset, role, seasons, leagues)
    no_rows = InsufficientDataError(
        f"There is no {role} to score: {dataset.source} lacks the counts of "
        f"{SCORED_STATS[role]}, or players who return the next season."
    )
    for group in filter(groups.get, groups):
        lines = load_group_lines(dataset, role, seasons, group)
        outcomes = select_outcomes(lines)
        for method in (None, MARCEL):
            projections = project_seasons(lines, seasons, method)
            defaults += projections if method is None else []
            system = pl.lit(method or MULTI_SEASON)
            frames += [
                _tabulate(projection, outcomes, interval).with_columns(system=system)
                for projection in projections
                if projection.season in outcomes["season"]
            ]
    if not frames:
        raise no_rows
    rows, keys = select_leagues(pl.concat(frames), leagues), [*PLAYER_SEASON, "league_group"]
    for system_name, columns in (
        (MARCEL, {"marcel": "rate", "marcel_playing_time": "playing_time"}),
        (MULTI_SEASON, {"default": "rate"}),
    ):
        values = rows.filter(system=system_name).select(*keys, **columns)
        rows = rows.join(values, on=keys, maintain_order="left")
    if (backtest := Backtest(role, rows, defaults)).played.is_empty():
        raise no_rows
    return backtest
