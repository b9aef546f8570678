"""Charts of `stats`, `spread`, `simulate` and `compare`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.presentation.charts.canvas import Canvas
from truetalent.presentation.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    StatStyle,
    format_axis,
    label_points,
    shorten_label,
)
from truetalent.presentation.text_table import format_value

# Percentiles outside which a few trials' extreme values would flatten a chart.
_VISIBLE_PERCENTILES = (0.5, 99.5)


def draw_rates_by_trials(
    canvas: Canvas, *, rows: pl.DataFrame, stat: StatStyle, average: float | None, title: str
) -> None:
    """Draw each line's stat against its playing time, labelling the best and worst regulars."""
    is_batting = stat.role == "batting"
    rows = rows.select(
        "label", x=pl.col("pa") if is_batting else pl.col("outs") / 3, y=stat.name
    ).drop_nulls()
    regulars = rows.filter(pl.col("x") >= pl.col("x").max() / 2).sort(
        "y", descending=stat.higher_is_better
    )
    visible = rows.filter(pl.col("x") >= pl.col("x").max() / 25)["y"].to_numpy()
    axes = canvas.add_axes()
    axes.plot(
        rows["x"],
        rows["y"],
        "o",
        color=BLUE,
        ms=4,
        alpha=0.45,
        mew=0,
        rasterized=rows.height > 5000,
    )
    worst = regulars.tail(0 if canvas.top or average is None else 3)
    notable = pl.concat([regulars.head(canvas.get_row_limit(6)), worst]).unique(maintain_order=True)
    if average is not None:
        axes.axhline(average, color=GREY, linestyle="--", linewidth=1, label="League average")
        axes.legend(loc="lower right")
    axes.plot(notable["x"], notable["y"], "o", color=ORANGE, ms=5)
    if len(visible) and (margin := 0.06 * np.ptp(visible)):
        axes.set_ylim(visible.min() - margin, visible.max() + margin)
    axes.set(xlabel="Plate appearances" if is_batting else "Innings", ylabel=stat.label)
    format_axis(axes.yaxis, stat.notation)
    canvas.add_titles(
        title,
        "One point per player."
        if average is None
        else "One point per player. Luck widens the spread at left, where extremes are cut off.",
    )
    label_points(axes, notable["label"].to_list(), notable.select("x", "y").rows())


def draw_stabilization(canvas: Canvas, *, rows: pl.DataFrame, title: str) -> None:
    """Draw the share of each stat's variance that is talent, by trials."""
    rows = rows.drop_nulls("prior_trials").sort("prior_trials")
    axes = canvas.add_axes()
    if rows.height > 1:
        axes.barh(rows["label"], rows["prior_trials"], color=BLUE, height=0.65)
        axes.bar_label(axes.containers[0], fmt="{:,.0f}", padding=3)  # type: ignore[arg-type]
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
        axes.set_xlabel("Trials at which talent and luck count equally")
        canvas.add_titles(title, "The shorter the bar, the sooner a player's rate can be trusted.")
        return
    for prior_trials in rows["prior_trials"]:
        trials = np.linspace(0, max(700, 2 * prior_trials), 200)
        axes.plot(trials, trials / (trials + prior_trials + 1e-9), color=BLUE, lw=2)
        axes.plot(prior_trials, 0.5, "o", color=ORANGE)
        axes.annotate(
            f"Half at {prior_trials:,.0f} trials",
            (prior_trials, 0.5),
            (8, -12),
            textcoords="offset points",
        )
    axes.set(xlabel="Trials", ylabel="Weight of the player's own rate", ylim=(0, 1))
    format_axis(axes.yaxis, "probability")
    subtitle = "The rest of a talent estimate is the population's mean."
    canvas.add_titles(title, subtitle if rows.height else "No spread of talent is detectable.")


def draw_spread_history(canvas: Canvas, *, rows: pl.DataFrame, title: str, subtitle: str) -> None:
    """Draw the SD of talent by season, one panel per stat."""
    groups = rows.sort("season", maintain_order=True).partition_by("stat")
    column_count = min(len(groups), 3)
    row_count = -(-len(groups) // column_count)
    panels = canvas.add_panels((8, max(5, 1 + 1.7 * row_count)), len(groups), column_count)
    for axes, group in zip(panels, groups, strict=True):
        axes.fill_between(
            group["season"], group["lower"], group["upper"], color=BLUE, alpha=0.2, lw=0
        )
        axes.plot(group["season"], group["sd_talent"], color=BLUE)
        axes.set(title=group["label"][0], ylim=(0, None))
        format_axis(axes.xaxis, "integer")
        format_axis(axes.yaxis, group["_notation"][0])
    canvas.label_panels(panels, "Season", "SD of talent")
    canvas.add_titles(title, subtitle)


def draw_simulation(
    canvas: Canvas,
    *,
    simulated: FloatArray,
    actual: FloatArray,
    spacing: float,
    stat: StatStyle,
    title: str,
    subtitle: str,
) -> None:
    """Draw a stat's simulated distribution beside one actual value or many."""
    simulated, actual = simulated[np.isfinite(simulated)], actual[np.isfinite(actual)]
    axes = canvas.add_axes()
    if len(simulated):
        low, high = np.percentile(simulated, _VISIBLE_PERCENTILES)
        # Bins that are not a multiple of the values' spacing would alternate in height.
        width = max((high - low) / 40, 1e-4)
        width = spacing * np.ceil(width / spacing) if spacing else width
        bins = np.arange(low - spacing / 2, high + width, width)
        histograms = [(simulated, {"color": BLUE, "alpha": 0.55, "label": "Simulated"})]
        if len(actual) > 1:
            histograms.append(
                (actual, {"color": ORANGE, "histtype": "step", "lw": 2, "label": "Actual"})
            )
        for values, style in histograms:
            axes.hist(values, bins, weights=np.full(len(values), 1 / len(values)), **style)  # type: ignore[arg-type]
    if len(actual) == 1:
        axes.axvline(
            actual[0], color=ORANGE, lw=2, label=f"Actual: {format_value(actual[0], stat.notation)}"
        )
    axes.set(xlabel=stat.label, ylabel="Share of seasons")
    format_axis(axes.xaxis, stat.notation)
    format_axis(axes.yaxis, "percent")
    if len(simulated):
        axes.legend()
    canvas.add_titles(title, subtitle)


def draw_posteriors(
    canvas: Canvas,
    *,
    rows: pl.DataFrame,
    labels: Sequence[str],
    title: str,
) -> None:
    """Draw two players' talent distributions, one panel per stat."""
    column_count = min(rows.height, 3 if rows.height != 4 else 2)
    row_count = -(-rows.height // column_count)
    panels = canvas.add_panels((8, max(4.5, 1.4 + 2 * row_count)), rows.height, column_count)
    for index, (axes, row) in enumerate(zip(panels, rows.iter_rows(named=True), strict=True)):
        for side, label, color in zip(("first", "second"), labels, PALETTE, strict=False):
            mean, deviation = row[side], max(row[f"{side}_sd"], 1e-9)
            scores = np.linspace(-3.5, 3.5, 100)
            x, density = mean + deviation * scores, np.exp(-(scores**2) / 2) / deviation
            axes.fill_between(x, density, color=color, alpha=0.5, lw=0, label=shorten_label(label))
        axes.set_title(f"{row['label']}: {format_value(row['probability_better'], 'chance')}")
        axes.set(xlabel=f"{row['label']} talent", yticks=[], ylim=(0, None))
        axes.set_ylabel("Probability density" if index % column_count == 0 else "", color=GREY)
        format_axis(axes.xaxis, row["_notation"])
    canvas.add_legend(axes)
    canvas.add_titles(
        title,
        f"Each percentage is the probability that {shorten_label(labels[0])} is better.",
    )
