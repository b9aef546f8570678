"""The result of `backtest`."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from truetalent.options import describe_interval, describe_seasons
from truetalent.presentation.charts.projection_charts import CalibrationPanel, draw_calibration
from truetalent.presentation.result import Result
from truetalent.presentation.results.projection_result import describe_fallbacks
from truetalent.presentation.text_table import Column
from truetalent.projection.backtest import CALIBRATION_LEVELS, Backtest
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import SCORED_STATS
from truetalent.stats.registry import STATS
from truetalent.talent.multi_season.history import MULTI_SEASON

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


def present_backtests(
    backtests: Sequence[Backtest],
    method: str | None,
    interval: float,
    *,
    by_season: bool,
    has_external: bool,
) -> Result:
    """Return each role's scores. `method` omits the other built-in method's rows."""
    panels = [_build_panel(backtest) for backtest in backtests]
    seasons = {year for panel in panels for year in panel.ratios["season"]}
    title = f"Walk-forward backtest, {describe_seasons(seasons)}"
    frame = pl.concat(_tabulate_scores(item, by_season, has_external) for item in backtests)
    if method is not None:
        frame = frame.filter(pl.col("system") != (MULTI_SEASON if method == MARCEL else MARCEL))
    return Result(
        frame=frame,
        title=f"{title} ({describe_interval(interval)})",
        columns=_COLUMNS,
        chart=partial(draw_calibration, panels=panels, levels=CALIBRATION_LEVELS, title=title),
        notes=(
            "Errors in rates are weighted by playing time, less each season's mean error.",
            "Ours is the multi-season ratio to Marcel on that system's players."
            if has_external
            else "",
            *map(_describe_bands, panels),
            *(note for backtest in backtests for note in describe_fallbacks(backtest.projections)),
        ),
        population="players of the season who also played in one of the three before",
        fits={item.role: panel.bands for item, panel in zip(backtests, panels, strict=True)},
        default_top=frame.height,
    )
