"""Distributions of drawn seasons."""

from collections.abc import Sequence

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.presentation.charts.canvas import Canvas
from truetalent.presentation.charts.style import PALETTE, format_axis, shorten_label

_BIN_COUNT = 30


def draw_histograms(
    canvas: Canvas,
    *,
    panels: Sequence[tuple[str, str, Sequence[FloatArray]]],
    labels: Sequence[str],
    title: str,
    subtitle: str,
) -> None:
    """Draw one panel per label, notation and draws, with a histogram for each of `labels`."""
    column_count = min(len(panels), 3 if len(panels) != 4 else 2)
    height = max(4.5, 1.4 + 2 * -(-len(panels) // column_count))
    all_axes = canvas.add_panels((8, height), len(panels), column_count)
    for axes, (stat_label, notation, draws) in zip(all_axes, panels, strict=True):
        finite = [values[np.isfinite(values)] for values in draws]
        combined = np.concatenate(finite)
        low, high = np.percentile(combined, [0.5, 99.5]) if len(combined) else (0, 1)
        width = max((high - low) / _BIN_COUNT, 1e-4)
        if notation == "integer":
            # Bins that are not whole would alternate in height.
            low, width = np.floor(low) - 0.5, np.ceil(width)
        bins = np.arange(low, high + 2 * width, width)
        for values, label, color in zip(finite, labels, PALETTE, strict=False):
            shares = np.histogram(values, bins)[0] / max(len(values), 1)
            axes.stairs(shares, bins, fill=True, color=color, alpha=0.5, label=shorten_label(label))
        axes.set(xlabel=stat_label)
        format_axis(axes.xaxis, notation)
        format_axis(axes.yaxis, "probability")
    for axes in all_axes[::column_count]:
        axes.set(ylabel="Share of seasons")
    if len(labels) > 1:
        canvas.add_legend(all_axes[0])
    canvas.add_titles(title, subtitle)
