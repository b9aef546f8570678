"""Charts of `replacement`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.style import (
    BLUE,
    GREEN,
    GREY,
    LIGHT_GREY,
    PALETTE,
    TEXT_COLOR,
    VERMILION,
    StatStyle,
    format_axis,
)
from truetalent.presentation.text_table import format_value
from truetalent.value.replacement.levels import REPLACEMENT_METHODS

_AXIS_LABELS = {"rc_per_out": "Runs created per out", "fip": "FIP (runs per nine innings)"}
_BAR_COUNT = 100
_METHOD_COLORS = dict(zip(REPLACEMENT_METHODS, PALETTE, strict=False))


def draw_mixture(
    canvas: Canvas,
    *,
    rows: pl.DataFrame,
    stat: StatStyle,
    title: str,
) -> None:
    """Draw one season's predictive histogram on a log scale, with the mixture's components."""
    row = rows.filter(pl.col("method") == "mixture").row(0, named=True)
    x, masses = np.array(row["bins"]) + np.log10(row["league_rate"]), np.array(row["masses"])
    axes = canvas.add_axes()
    edges = x[:: len(x) // _BAR_COUNT] - (x[1] - x[0]) / 2
    axes.stairs(
        np.histogram(x, edges, weights=masses, density=True)[0],
        10**edges,
        fill=True,
        color=LIGHT_GREY,
        label="Every player's possible seasons",
    )
    total = np.zeros_like(x)
    count = sum(name.endswith("_weight") for name in row)
    heaviest = max(
        range(1, count + 1),
        key=lambda index: (
            row[f"component_{index}_weight"]
            * (index != row["replacement_component"])
            / row[f"component_{index}_variance"]
        ),
    )
    styles = {
        heaviest: ("Regulars", BLUE),
        row["replacement_component"]: ("Replacement", VERMILION),
    }
    for index in range(1, count + 1):
        mean, variance, weight = (
            row[f"component_{index}_{name}"] for name in ("mean", "variance", "weight")
        )
        density = (
            weight * np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        )
        name, color = styles.get(index, ("Too little data", GREEN))
        axes.plot(10**x, density, color=color, lw=2, label=f"{name}: {weight:.0%}")
        total += density
    axes.plot(10**x, total, color=TEXT_COLOR, lw=1, ls="--", label="Sum of the components")
    axes.axvspan(row["lower"], row["upper"], color=VERMILION, alpha=0.12, lw=0)
    axes.axvline(
        row["level"],
        color=VERMILION,
        lw=1,
        ls=":",
        label=f"Level: {format_value(row['level'], stat.notation)}",
    )
    limits = np.interp([0.003, 0.9995], masses.cumsum() / masses.sum(), x)
    axes.set(
        xscale="log",
        xlim=10**limits,
        xlabel=f"{_AXIS_LABELS[stat.name]}, log scale",
        ylabel="Probability density",
    )
    ticks = np.outer(10.0 ** np.arange(-4, 3), [1, 2, 5]).ravel()
    ticks = ticks[(ticks >= 10 ** limits[0]) & (ticks <= 10 ** limits[1])]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.legend(loc="upper left" if stat.higher_is_better else "upper right")
    canvas.add_titles(
        title,
        f"The level, shaded with its interval, is {row['league_ratio']:.0%} of the league's rate.",
    )


def _draw_levels(
    axes: Axes, rows: pl.DataFrame, methods: Sequence[str], *, has_bands: bool
) -> None:
    years = rows["season"].to_numpy()
    # Missing seasons break the lines.
    seasons = pl.DataFrame({"season": range(years.min(), years.max() + 1)})
    align = partial(seasons.join, on="season", how="left", maintain_order="left")
    league = align(rows.unique("season"))
    axes.plot(
        league["season"], league["league_rate"], color=GREY, ls="--", lw=1, label="League average"
    )
    for method in methods:
        levels, color = align(rows.filter(method=method)), _METHOD_COLORS[method]
        if has_bands:
            axes.fill_between(
                levels["season"], levels["lower"], levels["upper"], color=color, alpha=0.22, lw=0
            )
        axes.plot(
            levels["season"],
            levels["level"],
            color=color,
            lw=0.8 + 0.5 * has_bands,
            label=method.capitalize(),
        )
    values = rows.select("level", "league_rate").to_numpy()
    margin = 0.1 * np.ptp(values) + 1e-9
    axes.set(
        xlim=(years.min(), years.max()), ylim=(max(values.min() - margin, 0), values.max() + margin)
    )


def draw_level_history(
    canvas: Canvas, *, rows: pl.DataFrame, stat: StatStyle, title: str, subtitle: str
) -> None:
    """Draw each method's level by season, with interval bands, beside the league's rate."""
    methods = rows["method"].unique(maintain_order=True).to_list()
    # More than two overlapping bands cannot be told apart, so each gets its own panel.
    panels = {"": methods}
    if len(methods) > 2:
        panels = {method.capitalize(): [method] for method in methods} | {"Together": methods}
        subtitle += " The dashed line is the league's average."
    row_count, column_count = -(-len(panels) // 2), min(len(panels), 2)
    all_axes = canvas.add_panels((9, max(5.2, 1.2 + 2 * row_count)), len(panels), column_count)
    for axes, (name, shown) in zip(all_axes, panels.items(), strict=True):
        _draw_levels(axes, rows, shown, has_bands=len(shown) <= 2)
        axes.set_title(name, weight="bold")
        format_axis(axes.xaxis, "integer")
        format_axis(axes.yaxis, stat.notation)
    if len(panels) == 1:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    canvas.label_panels(all_axes, "Season", _AXIS_LABELS[stat.name])
    canvas.add_titles(title, subtitle)
