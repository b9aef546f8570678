"""The charts of ageing curves and `backtest`."""

from collections.abc import Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import polars as pl

from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.style import BLUE, GREY, PALETTE, format_axis, shorten_label


class CalibrationPanel(NamedTuple):
    """One stat's coverage by `bands` of playing time in `unit`, and error `ratios` by season."""

    label: str
    unit: str
    bands: pl.DataFrame
    ratios: pl.DataFrame


def draw_ageing_curves(
    canvas: Canvas, *, curves: pl.DataFrame, labels: Mapping[str, str], title: str, subtitle: str
) -> None:
    """Draw one panel per event of `labels`: its column of `curves`, a ratio, against `age`."""
    labels = {name: label for name, label in labels.items() if curves[name].count()}
    panels = canvas.add_panels((8, 5.8), len(labels), 3, sharey=True)
    for axes, (name, label) in zip(panels, labels.items(), strict=False):
        axes.axhline(1, color=GREY, linewidth=0.8)
        axes.plot(curves["age"], curves[name], color=BLUE, linewidth=2)
        axes.set_title(label)
        format_axis(axes.xaxis, "integer")
        format_axis(axes.yaxis, "probability")
    canvas.label_panels(panels, "Age", "Rate per plate appearance, relative")
    canvas.add_titles(title, subtitle)


def _draw_coverage(axes: Axes, bands: pl.DataFrame, levels: Sequence[float], unit: str) -> None:
    axes.plot((levels[0], 1), (levels[0], 1), color=GREY, linewidth=0.8, linestyle="--")
    for band, color in zip(bands.iter_rows(named=True), PALETTE, strict=False):
        axes.plot(levels, band["levels"], "o-", color=color, ms=3, label=f"{band['band']} {unit}")
    axes.set(xlabel="Stated probability of the interval", ylabel="Seasons inside the interval")
    for axis in (axes.xaxis, axes.yaxis):
        format_axis(axis, "probability")
    if bands.height:
        axes.legend(loc="upper left")


def _draw_ratios(axes: Axes, ratios: pl.DataFrame) -> None:
    systems = ratios.partition_by("system")
    for rows, color in zip(systems, PALETTE, strict=False):
        label = shorten_label(rows["system"][0])
        axes.plot(rows["season"], rows["marcel_ratio"], "o-", color=color, ms=3, label=label)
    axes.axhline(1, color=GREY, linewidth=0.8, linestyle="--", label="Marcel")
    axes.set(xlabel="Season", ylabel="Error as a share of Marcel's")
    format_axis(axes.xaxis, "integer")
    format_axis(axes.yaxis, "probability")
    axes.margins(y=0.25)
    axes.legend(loc="upper left", ncols=2)


def draw_calibration(
    canvas: Canvas,
    *,
    panels: Sequence[CalibrationPanel],
    levels: Sequence[float],
    title: str,
) -> None:
    """Draw each panel as a row: coverage at the stated `levels`, and error by season."""
    has_bands = any(panel.bands.height for panel in panels)
    width = 2 if has_bands else 1
    grid = canvas.add_panels((9, 1 + 3.6 * len(panels)), width * len(panels), width)
    for row, panel in zip(batched(grid, width, strict=True), panels, strict=True):
        if has_bands:
            _draw_coverage(row[0], panel.bands, levels, panel.unit)
            row[0].set_title(f"{panel.label}: coverage by playing time")
        _draw_ratios(row[-1], panel.ratios)
        row[-1].set_title(f"{panel.label}: error by season (lower is better)")
    subtitle = "Calibrated intervals lie on the dashed diagonal." if has_bands else ""
    canvas.add_titles(title, subtitle)
