"""The prior of `shrink` over the data, above the ranked estimates."""

import numpy as np

from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.charts.style import BLUE, ORANGE, format_axis, shorten_label

_ROW_LIMIT, _PRIOR_ROW_COUNT, _PROBABILITY_COUNT = 15, 200, 250


def _draw_prior(axes: Axes, model: SampleModel, sample: Sample) -> None:
    """Draw a histogram of the observed values, and the rows' average prior."""
    indexes = np.flatnonzero(sample.trials > 0)
    observed = sample.values[indexes]
    indexes = (
        indexes[sample.trials[indexes].argsort(kind="stable")]
        if len(indexes)
        else np.arange(len(sample.values))
    )
    spaced = ((np.arange(_PRIOR_ROW_COUNT) + 0.5) / _PRIOR_ROW_COUNT * len(indexes)).astype(int)
    prior = model.predict_prior(sample.select_rows(indexes[spaced]))
    # Each row has its own stratified probabilities, so equal priors pool into one fine grid.
    shape = _PROBABILITY_COUNT, _PRIOR_ROW_COUNT
    grid = (np.arange(np.prod(shape)).reshape(shape) + 0.5) / np.prod(shape)
    quantiles = prior.compute_quantile(grid).ravel()
    bounds = np.r_[[np.quantile(v, [0.002, 0.998]) for v in (observed, quantiles) if len(v)]]
    low, high = bounds.min(), bounds.max()
    margin = max(0.03 * (high - low), 1e-9 * abs(high)) or 1
    low, high = np.clip(
        [low - margin, high + margin], *((0, 1) if sample.is_binomial else (-np.inf, np.inf))
    )
    peak = 0.0
    if len(observed):
        edges = np.linspace(low, high, int(np.clip(2 * len(observed) ** 0.5, 10, 60)) + 1)
        densities = np.histogram(observed, edges)[0] / len(observed) / np.diff(edges)
        axes.stairs(densities, edges, fill=True, color=ORANGE, alpha=0.45, label="Observed")
        peak = densities.max()
    edges = np.linspace(low, high, 151)
    densities = np.histogram(quantiles, edges)[0] / len(quantiles) / np.diff(edges)
    # A spike would flatten the histogram.
    top = 1.08 * max(peak, min(densities.max(), 3 * peak or np.inf))
    label = "Prior of the true values" + (" (peak cut off)" if densities.max() > top else "")
    axes.plot((edges[1:] + edges[:-1]) / 2, densities, color=BLUE, label=label)
    axes.set(xlim=(low, high), ylim=(0, top), ylabel="Density", yticks=[])


def draw_shrinkage(
    canvas: Canvas,
    *,
    panel: IntervalPanel,
    model: SampleModel,
    sample: Sample,
    title: str,
    subtitle: str,
) -> None:
    """Draw the prior `model` over `sample`, and the first rows of `panel`."""
    upper, lower = canvas.add_panels((8, 8), 2)
    if len(sample.values):
        _draw_prior(upper, model, sample)
        upper.set_title("All rows", pad=24, weight="bold")
        upper.set_xlabel(shorten_label(panel.axis_label))
        format_axis(upper.xaxis, panel.notation)
        upper.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    rows = panel.rows.head(_ROW_LIMIT)
    draw_ranked_intervals(
        Canvas(canvas.figure, lower),
        panels=[panel._replace(rows=rows)],
        title=f"First {rows.height} of {panel.rows.height:,} rows",
        subtitle="",
        estimate_label="Estimate",
    )
    canvas.add_titles(title, subtitle)
