"""Walk-forward projections joined to outcomes, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from truetalent.lines import PLAYER_SEASON
from truetalent.projection.lines import Projection
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import (
    SCORED_STATS,
    build_scored_rate,
    compute_rmse,
    load_outcomes,
    match_outcomes,
    match_scored,
)
from truetalent.projection.seasons import project_seasons
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.talent.registry import MULTI_SEASON

CALIBRATION_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# The scored unit of playing time, and its size in PA or outs.
_UNITS = {"batting": ("pa", 1), "pitching": ("innings", 3)}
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
    stat = SCORED_STATS[projection.league.role]
    bounds = projection.compute_bounds(stat, interval)
    lower, upper = (pl.Series(bound, nan_to_null=True) for bound in bounds)
    return (actual[stat] >= lower) & (actual[stat] <= upper)


def _tabulate(projection: Projection, outcomes: pl.DataFrame, interval: float) -> pl.DataFrame:
    role = projection.league.role
    matched, actual = match_outcomes(projection, outcomes)
    playing_time = pl.col(PLAYING_TIME[role]).fill_null(0) / _UNITS[role][1]
    levels = [_test_coverage(matched, actual, level) for level in CALIBRATION_LEVELS]
    return projection.lines.select(
        *(*PLAYER_SEASON, "name", "bbref_id", "league", "league_group"),
        *actual.select(actual=build_scored_rate(role), weight=playing_time),
        is_scored=match_scored(role),
        rate=build_scored_rate(role),
        playing_time=playing_time,
        is_covered=_test_coverage(matched, actual, interval),
        coverage=pl.concat_list(levels),
    )


def walk_forward(
    dataset: Dataset,
    role: str,
    seasons: Sequence[int],
    league_groups: Sequence[str],
    interval: float,
) -> Backtest | None:
    """Project `seasons` by the default method and by Marcel; None if none has outcomes."""
    frames, defaults = [], []
    for group in league_groups:
        outcomes = load_outcomes(dataset, role, seasons, group)
        for method in (None, MARCEL):
            projections = project_seasons(dataset, role, seasons, method=method, league_group=group)
            defaults += projections * (method is None)
            system = pl.lit(method or MULTI_SEASON)
            frames += [
                _tabulate(projection, outcomes, interval).with_columns(system=system)
                for projection in projections
                if projection.season in outcomes["season"]
            ]
    if not frames:
        return None
    rows, keys = pl.concat(frames), [*PLAYER_SEASON, "league_group"]
    for system_name, columns in (
        (MARCEL, {"marcel": "rate", "marcel_playing_time": "playing_time"}),
        (MULTI_SEASON, {"default": "rate"}),
    ):
        values = rows.filter(system=system_name).select(*keys, **columns)
        rows = rows.join(values, on=keys, maintain_order="left")
    return Backtest(role, rows, defaults)
