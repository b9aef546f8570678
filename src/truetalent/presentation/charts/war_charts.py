"""The chart of wins above replacement."""

from typing import Any

import numpy as np
import polars as pl

from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.style import (
    BLUE,
    GREEN,
    LIGHT_GREY,
    ORANGE,
    PURPLE,
    TEXT_COLOR,
    VERMILION,
    shorten_label,
)

_ROW_LIMIT = 20
_COMPONENT_COLORS = {
    "replacement": LIGHT_GREY,
    "batting": BLUE,
    "pitching": VERMILION,
    "baserunning": ORANGE,
    "fielding": GREEN,
    "position": PURPLE,
}


def _draw_components(axes: Axes, rows: pl.DataFrame, has_wins: bool) -> None:
    """Stack each component to the right of zero if positive, and to the left if negative."""
    positive_end, negative_end = np.zeros((2, rows.height))
    for name, color in _COMPONENT_COLORS.items():
        runs = rows[f"{name}_runs"]
        values = (runs / rows["runs_per_win"] if has_wins else runs).fill_null(0).to_numpy()
        if values.any():
            starts = np.where(values >= 0, positive_end, negative_end)
            axes.barh(range(rows.height), values, 0.7, starts, color=color, label=name.capitalize())
            positive_end += values.clip(min=0)
            negative_end += values.clip(max=0)


def draw_war(canvas: Canvas, *, rows: pl.DataFrame, title: str, interval_label: str) -> None:
    """Draw the first rows' components and, beside them, their talent WAR."""
    has_wins = rows["war"].count() > 0
    limit = canvas.get_row_limit(_ROW_LIMIT)
    subtitle = f"First {limit} of {rows.height:,} rows. " if rows.height > limit else ""
    subtitle += "Components left of zero are below average."
    rows = rows.head(limit)
    positions = range(rows.height)
    has_talent = rows["talent_war"].count() > 0
    panels = canvas.add_panels(
        (10, 2.4 + 0.25 * rows.height), 1 + has_talent, 1 + has_talent, sharey=True
    )
    _draw_components(panels[0], rows, has_wins)
    total, unit = ("war", "WAR") if has_wins else ("runs_above_average", "Total")
    marker: dict[str, Any] = {"marker": "D", "color": TEXT_COLOR, "ms": 4.5, "linestyle": ""}
    panels[0].plot(rows[total], positions, label=unit, **marker)
    panels[0].axvline(0, color=TEXT_COLOR, linewidth=0.8)
    panels[0].set_xlabel("Wins" if has_wins else "Runs above the file's average")
    panels[0].set_yticks(positions, [shorten_label(label) for label in rows["label"]])
    panels[0].set_ylim(rows.height - 0.4, -0.6)
    if has_talent:
        lower, upper = rows["talent_war_lower"].to_numpy(), rows["talent_war_upper"].to_numpy()
        panels[1].hlines(positions, lower, upper, color=BLUE, alpha=0.35, linewidth=5)
        panels[1].plot(rows["talent_war"], positions, "o", color=BLUE, label="Talent WAR")
        panels[1].plot(rows["war"], positions, **marker)
        panels[1].tick_params(labelleft=False)
        panels[1].set_xlabel("Wins above replacement")
        subtitle += f" Talent WAR removes luck; its bars are {interval_label}."
    for axes in panels:
        axes.use_sticky_edges = False
        axes.tick_params(axis="y", length=0)
        axes.grid(visible=False, axis="y")
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0, handlelength=1
        )
    canvas.add_titles(title, subtitle)
