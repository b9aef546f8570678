"""The result of `backtest`."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from truetalent.options import describe_interval, describe_seasons
from truetalent.presentation.charts.projection_charts import CalibrationPanel, draw_calibration
from truetalent.presentation.result import Result
from truetalent.presentation.results.projection_result import describe_fallbacks
from truetalent.presentation.text_table import Column
from truetalent.projection.backtest import Backtest
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scored_rows import CALIBRATION_LEVELS
from truetalent.projection.scoring import SCORED_STATS
from truetalent.roles import get_count_label
from truetalent.stats.registry import STATS
from truetalent.talent.multi_season.history import MULTI_SEASON

_UNIT_LABELS = {"batting": "PA", "pitching": "IP"}
_COLUMNS = (
    Column("role", "Role"),
    Column("stat", "Stat"),
    Column("season", "Year", "integer"),
    Column("group", "Group"),
    Column("system", "System"),
    Column("player_count", "Players", "integer", is_optional=True),
    Column("rmse", "RMSE", "number"),
    Column("marcel_ratio", "/Marcel", "average"),
    Column("coverage", "Coverage", "percent"),
    Column("default_ratio", "Ours", "average"),
    Column("actual_mean", "Mean", "number", is_optional=True),
    Column("bias", "Bias", "average"),
)


def _tabulate_scores(
    backtest: Backtest, by: str | None, by_season: bool, has_external: bool
) -> pl.DataFrame:
    frame = backtest.score_stats(["season"] if by_season else [], by)
    frame = frame.with_columns(role=pl.lit(backtest.role)).drop(
        [] if has_external else "default_ratio"
    )
    return frame.select(column.name for column in _COLUMNS if column.name in frame.columns)


def _build_panel(backtest: Backtest) -> CalibrationPanel:
    """Return the panel of wOBA or FIP if it is scored, else of the first stat."""
    role, ratios = backtest.role, backtest.score_stats(["season"])
    name = SCORED_STATS[role] if SCORED_STATS[role] in ratios["stat"] else ratios["stat"][0]
    return CalibrationPanel(
        STATS[role][name].label if name in STATS[role] else get_count_label(name),
        _UNIT_LABELS[role],
        backtest.score_bands(),
        ratios.filter(pl.col("system") != MARCEL, stat=name),
    )


def _describe_bands(panel: CalibrationPanel) -> str:
    bands = panel.bands.select("band", "coverage").rows()
    parts = "; ".join(f"{band} {coverage:.0%}" for band, coverage in bands)
    return parts and f"{panel.label} coverage by actual {panel.unit}: {parts}."


def _describe_counts(backtests: Sequence[Backtest]) -> str:
    if not any(backtest.rows["is_count"].any() for backtest in backtests):
        return ""
    seasons = describe_seasons({year for item in backtests for year in item.short_seasons})
    return "Counts are 0 for those who did not play." + (
        seasons and f" They were projected for a full schedule in {seasons}, which was shorter."
    )


def present_backtests(
    backtests: Sequence[Backtest],
    method: str | None,
    interval: float,
    *,
    by: str | None,
    by_season: bool,
    has_external: bool,
) -> Result:
    """Return each role's scores. `method` omits the other built-in method's rows."""
    panels = [_build_panel(backtest) for backtest in backtests]
    seasons = {year for panel in panels for year in panel.ratios["season"]}
    title = f"Walk-forward backtest, {describe_seasons(seasons)}"
    frame = pl.concat(_tabulate_scores(item, by, by_season, has_external) for item in backtests)
    if method is not None:
        frame = frame.filter(pl.col("system") != (MULTI_SEASON if method == MARCEL else MARCEL))
    return Result(
        frame=frame,
        title=f"{title} ({describe_interval(interval)})",
        columns=_COLUMNS,
        chart=partial(draw_calibration, panels=panels, levels=CALIBRATION_LEVELS, title=title),
        notes=(
            "Bias is projected less actual. Errors in rates are weighted by playing time, and "
            "their RMSE omits each season's mean error.",
            _describe_counts(backtests),
            "Ours is the multi-season ratio to Marcel on that system's players. A blend is the "
            "mean of the two."
            if has_external
            else "",
            *map(_describe_bands, panels),
            *(note for backtest in backtests for note in describe_fallbacks(backtest.projections)),
        ),
        population="players of the season who also played in one of the three before",
        fits={item.role: panel.bands for item, panel in zip(backtests, panels, strict=True)},
        default_top=frame.height,
    )
