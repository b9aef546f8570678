"""`backtest`: why should I believe you?"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    describe_interval,
    describe_seasons,
    split_names,
)
from truetalent.api.common.projection_selection import (
    describe_fallbacks,
    list_league_groups,
    list_seasons,
    resolve_projected_seasons,
)
from truetalent.api.common.result import Result
from truetalent.api.common.selection import resolve_role
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import match_leagues
from truetalent.output.charts.projection import CalibrationPanel, draw_calibration
from truetalent.output.progress import track_progress
from truetalent.output.table import Column
from truetalent.projection.backtest import CALIBRATION_LEVELS, Backtest, walk_forward
from truetalent.projection.external import add_external_systems
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import SCORED_STATS
from truetalent.readers.arguments import ColumnMap, Sources, label_sources
from truetalent.readers.sources import Data, load_dataset
from truetalent.schema import Dataset
from truetalent.stats.registry import ROLES, STATS, resolve_stat_name
from truetalent.talent.registry import MULTI_SEASON
from truetalent.threads import map_concurrently

_DEFAULT_SEASON_COUNT = 11
_UNIT_LABELS = {"batting": "PA", "pitching": "IP"}
_COLUMNS = (
    Column("role", "Role"),
    Column("stat", "Stat"),
    Column("season", "Year", "integer"),
    Column("system", "System"),
    Column("player_count", "Players", "integer"),
    Column("rmse", "RMSE", "number"),
    Column("marcel_ratio", "/Marcel", "average"),
    Column("coverage", "Coverage", "percent"),
    Column("default_ratio", "Ours", "average"),
)


def _resolve_scored_role(role: str | None, stat: str | None) -> str | None:
    """Return the role that is scored on `stat` or, without it, `role`."""
    if stat is None:
        return role
    roles = ROLES if role is None else [check_choice("role", role, ROLES)]
    for candidate in roles:
        if SCORED_STATS[candidate] == resolve_stat_name(stat):
            return candidate
    choices = " and ".join(f"{name} on {SCORED_STATS[name]}" for name in roles)
    raise InputError(f"A backtest scores {choices}; got --stat {stat}.")


def _resolve_scored_seasons(dataset: Dataset, role: str, season: SeasonOption) -> list[int]:
    available = list_seasons(dataset, role)
    scorable = [year for year in available if year - 1 in available]
    if not scorable:
        raise InsufficientDataError(
            f"A backtest needs two consecutive seasons, which {dataset.source} lacks. "
            "Give each file its season: --data 2023=PATH --data 2024=PATH."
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


def _run_role(
    dataset: Dataset, role: str, season: SeasonOption, league: Names, interval: float
) -> Backtest:
    seasons = _resolve_scored_seasons(dataset, role, season)
    groups = list_league_groups(dataset, role, seasons, league)
    backtest = walk_forward(dataset, role, seasons, groups, interval)
    if backtest is not None and (leagues := split_names(league)):
        backtest = replace(backtest, rows=backtest.rows.filter(match_leagues(leagues)))
    if backtest is None or backtest.played.is_empty():
        raise InsufficientDataError(
            f"There is no {role} to score: {dataset.source} lacks the counts of "
            f"{SCORED_STATS[role]}, or players who return the next season."
        )
    return backtest


def _tabulate_scores(backtest: Backtest, by_season: bool, has_external: bool) -> pl.DataFrame:
    keys = ["season", "system"] if by_season else ["system"]
    scores = [backtest.score_rates(keys)]
    if not has_external:
        scores = [scores[0].drop("default_ratio"), backtest.score_playing_time(keys)]
    if by_season:
        scores = [frame.sort("season", maintain_order=True) for frame in scores]
    frame = pl.concat(scores, how="diagonal").with_columns(role=pl.lit(backtest.role))
    return frame.select(column.name for column in _COLUMNS if column.name in frame.columns)


def _build_panel(backtest: Backtest) -> CalibrationPanel:
    role, ratios = backtest.role, backtest.score_rates(["season", "system"])
    return CalibrationPanel(
        STATS[role][SCORED_STATS[role]].label,
        _UNIT_LABELS[role],
        backtest.score_bands(),
        ratios.filter(pl.col("system") != MARCEL).sort("season", maintain_order=True),
    )


def _describe_bands(panel: CalibrationPanel) -> str:
    bands = panel.bands.select("band", "coverage").rows()
    parts = "; ".join(f"{band} {coverage:.0%}" for band, coverage in bands)
    return f"{panel.label} coverage by actual {panel.unit}: {parts or 'no intervals'}."


def run_backtest(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    method: str | None = None,
    league: Names = None,
    projections: Sources | None = None,
    by_season: bool = False,
    interval: float = DEFAULT_INTERVAL,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Project each season from the ones before it, and score the result against Marcel's.

    The default is the last 11 seasons and both roles. With `projections`, only the players whom
    they cover are scored, and `default_ratio` is the default method's on each system's players.
    `stat`, wOBA or FIP, selects the role. `method` omits the other built-in method's rows.
    """
    check_interval(interval)
    role = _resolve_scored_role(role, stat)
    method = method and check_choice("method", method, (MULTI_SEASON, MARCEL))
    dataset = load_dataset(data, role=role, column=column, encoding=encoding)
    first_role = resolve_role(dataset, role)
    roles = [first_role] if role else list(filter(dataset.has_table, ROLES))
    notes = ["Errors in rates are weighted by playing time, less each season's mean error."]
    external, paths = None, dataset.paths
    if projections is not None:
        from truetalent.readers.projections import read_projections

        external = read_projections(projections, column=column, encoding=encoding)
        paths += tuple(item for _, item in label_sources(projections) if isinstance(item, Path))
        roles = [name for name in roles if name in external["role"]] or roles
        notes.append("Ours is the multi-season ratio to Marcel on that system's players.")
    results = map_concurrently(
        lambda name: _run_role(dataset, name, season, league, interval), roles
    )
    backtests = [next(results) for _ in track_progress(roles, "Backtesting", minimum_step_count=1)]
    if external is not None:
        backtests = [add_external_systems(backtest, external) for backtest in backtests]
    panels = [_build_panel(backtest) for backtest in backtests]
    notes += map(_describe_bands, panels)
    notes += (note for backtest in backtests for note in describe_fallbacks(backtest.projections))
    seasons = {year for panel in panels for year in panel.ratios["season"]}
    title = f"Walk-forward backtest, {describe_seasons(seasons)}"
    frame = pl.concat(_tabulate_scores(item, by_season, external is not None) for item in backtests)
    if method is not None:
        frame = frame.filter(pl.col("system") != (MULTI_SEASON if method == MARCEL else MARCEL))
    return Result(
        frame=frame,
        title=f"{title} ({describe_interval(interval)})",
        columns=_COLUMNS,
        chart=partial(draw_calibration, panels=panels, levels=CALIBRATION_LEVELS, title=title),
        notes=(*notes, *dataset.notes),
        population="players of the season who also played in one of the three before",
        fits={name: panel.bands for name, panel in zip(roles, panels, strict=True)},
        input_paths=paths,
        default_top=frame.height,
    )
