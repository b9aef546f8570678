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
from truetalent.projection.playing_time import SHORT_SEASON
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import (
    list_league_groups,
    resolve_projected_seasons,
    select_leagues,
)
from truetalent.projection.scored_rows import CALIBRATION_LEVELS, SCORED_TIME, tabulate_outcomes
from truetalent.projection.scoring import SCORED_STATS, select_outcomes
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.roles import PLAYING_TIME
from truetalent.talent.multi_season.history import MULTI_SEASON

GROUPINGS = ("age", "playing-time", "quality")
_DEFAULT_SEASON_COUNT = 11
_PLAYER_KEYS = [*PLAYER_SEASON, "league_group"]
_BAND_LIMITS = {"batting": (20, 100, 300, 500), "pitching": (5, 20, 50, 100)}
_AGE_LIMITS = (22, 24, 27, 30, 33)
_QUALITY_LABELS = ("worst", "below average", "average", "above average", "best")


def _cut_bands(values: pl.Expr, limits: Sequence[int], step: int = 0) -> pl.Expr:
    inner = (f"{low + step}-{high}" for low, high in pairwise(limits))
    labels = [f"up to {limits[0]}", *inner, f"over {limits[-1]}"]
    return values.cut(limits, labels=labels).cast(pl.String).cast(pl.Enum(labels))


@dataclass(frozen=True)
class Backtest:
    """One row per `system`, `stat` and projected player, and the default method's `projections`.

    A row has the `projected` and `actual` values, their `weight`, and the `marcel` and `default`
    projections. `is_covered` tests the interval, and for wOBA or FIP `coverage` lists that test
    for each of `CALIBRATION_LEVELS`. The counts of `short_seasons` were projected for a full one.
    """

    role: str
    rows: pl.DataFrame
    projections: Sequence[Projection]
    short_seasons: Sequence[int]

    def _assign_groups(self, by: str) -> pl.DataFrame:
        """Return each player's `group`, from the default projection and so from no outcome."""
        players = self.rows.filter(system=MULTI_SEASON).unique(_PLAYER_KEYS, maintain_order=True)
        time = pl.col("expected_time")
        if by == "age":
            group = _cut_bands(pl.col("age"), _AGE_LIMITS, step=1)
        elif by == "playing-time":
            group = _cut_bands(time, _BAND_LIMITS[self.role])
        else:
            # Each group has a fifth of a season's projected playing time.
            players = players.drop_nulls("expected_rate").sort("expected_rate", "player_id")
            share = ((time.cum_sum() - time / 2) / time.sum()).over("season", "league_group")
            index = (len(_QUALITY_LABELS) * share).cast(pl.Int64)
            group = index.replace_strict(
                dict(enumerate(_QUALITY_LABELS)), return_dtype=pl.Enum(_QUALITY_LABELS)
            )
        groups = players.select(*_PLAYER_KEYS, group=group).drop_nulls("group")
        if groups.is_empty():
            raise InsufficientDataError(f'`by="{by}"` needs the {by} of players, which is unknown.')
        return groups

    def score_stats(self, keys: Sequence[str], by: str | None = None) -> pl.DataFrame:
        """Score each stat and system within `keys` and the groups `by`, against Marcel.

        A rate's RMSE omits each season's mean error, which is the league's and not the player's.
        """
        weight = pl.col("weight")

        def average(values: pl.Expr) -> pl.Expr:
            return (weight * values).sum() / weight.sum()

        errors = {
            name: pl.col(name) - pl.col("actual") for name in ("projected", "marcel", "default")
        }
        rows = self.rows.with_columns(
            (
                error
                - pl.when("is_count")
                .then(0)
                .otherwise(average(error).over("season", "stat", "system"))
            ).alias(f"{name}_error")
            for name, error in errors.items()
        )
        if by is not None:
            rows = rows.join(self._assign_groups(by), on=_PLAYER_KEYS, maintain_order="left")
            keys = [*keys, "group"]
        rmse = {name: average(pl.col(f"{name}_error") ** 2).sqrt() for name in errors}
        scores = rows.group_by("stat", *keys, "system", maintain_order=True).agg(
            player_count=pl.len(),
            rmse=rmse["projected"],
            marcel_ratio=rmse["projected"] / rmse["marcel"],
            coverage=pl.mean("is_covered"),
            default_ratio=rmse["default"] / rmse["marcel"],
            bias=average(errors["projected"]),
            actual_mean=average(pl.col("actual")),
        )
        stat_order = pl.col("stat").cast(pl.Enum(self.rows["stat"].unique(maintain_order=True)))
        return (
            scores.sort(stat_order, *keys, maintain_order=True)
            .cast({pl.Enum: pl.String})
            .fill_nan(None)
        )

    def score_bands(self) -> pl.DataFrame:
        """Return the default method's coverage in bands of actual playing time."""
        band = _cut_bands(pl.col("weight"), _BAND_LIMITS[self.role]).cast(pl.String)
        levels = [pl.col("coverage").list.get(i).mean() for i in range(len(CALIBRATION_LEVELS))]
        return (
            self.rows.filter(
                pl.col("is_covered").is_not_null(),
                stat=SCORED_STATS[self.role],
                system=MULTI_SEASON,
            )
            .sort("weight")
            .group_by(band=band, maintain_order=True)
            .agg(
                player_count=pl.len(), coverage=pl.mean("is_covered"), levels=pl.concat_list(levels)
            )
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
    dataset: Dataset,
    role: str,
    season: SeasonOption,
    leagues: Sequence[str],
    names: Sequence[str],
    interval: float,
) -> Backtest:
    """Project `season`, by default the last 11, by both methods, for the stats of `names`."""
    seasons, frames, defaults = _resolve_scored_seasons(dataset, role, season), [], []
    groups = list_league_groups(dataset, role, seasons, leagues)
    required = [name for name in names if name != SCORED_TIME[role]] or names
    short_seasons: set[int] = set()
    no_rows = InsufficientDataError(
        f"There is no {role} to score: {dataset.source} lacks the counts of "
        f"{required[0]}, or players who return the next season."
    )
    for group in filter(groups.get, groups):
        lines = load_group_lines(dataset, role, seasons, group)
        outcomes = select_outcomes(lines)
        totals = outcomes.group_by("season").agg(total=pl.sum(PLAYING_TIME[role])).sort("season")
        is_short = pl.col("total") < SHORT_SEASON * pl.col("total").shift()
        short_seasons |= set(totals.filter(is_short)["season"])
        for method in (None, MARCEL):
            projections = project_seasons(lines, seasons, method)
            defaults += projections if method is None else []
            system = pl.lit(method or MULTI_SEASON)
            frames += [
                tabulate_outcomes(projection, outcomes, names, interval).with_columns(system=system)
                for projection in projections
                if projection.season in outcomes["season"]
            ]
    if not frames:
        raise no_rows
    rows, keys = select_leagues(pl.concat(frames), leagues), [*_PLAYER_KEYS, "stat"]
    for system_name, column in ((MARCEL, "marcel"), (MULTI_SEASON, "default")):
        values = rows.filter(system=system_name).select(*keys, pl.col("projected").alias(column))
        rows = rows.join(values, on=keys, maintain_order="left")
    rows = rows.drop_nulls(["actual", "marcel", "default"])
    if not set(rows["stat"]) & set(required):
        raise no_rows
    return Backtest(role, rows, defaults, sorted(short_seasons & set(rows["season"])))
