"""The result of `shrink`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.options import describe_interval
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import build_estimate_columns
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.providers.generic_table import describe_repeated_totals
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.talent.posterior import ESTIMATE_COLUMNS
from truetalent.talent.prior import Prior


def _describe_prior(prior: Prior, sample: Sample, interval: float) -> str:
    if prior.columns:
        return f"The prior varies by {', '.join(prior.columns)}."
    if not isinstance(prior.model, SampleModel) or not sample.trials.any():
        return ""
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = prior.model.summarize_spread(sample.select_rows(sample.trials > 0), interval)
    if spread.prior_trials is None:
        return f"Prior: mean {spread.prior_mean:.4g}, with no detectable spread."
    worth = f", worth {spread.prior_trials:,.0f} trials" if sample.is_binomial else ""
    return f"Prior: mean {spread.prior_mean:.4g}, SD {spread.sd_talent:.3g}{worth}."


def present_shrinkage(
    table: SourceTable,
    names: Sequence[str],
    rows: pl.DataFrame,
    sample: Sample,
    prior: Prior,
    *,
    sort: str | None,
    interval: float,
) -> Result:
    """Return `rows`: those of `table`, with estimates from its columns `names`."""
    rows = rows if sort is None else sort_rows(rows, sort, sort)
    own = rows.drop(ESTIMATE_COLUMNS).schema
    label = next((name for name, dtype in own.items() if dtype == pl.String), own.names()[0])
    shown = dict.fromkeys([label, *(own.names()[table.find_column(name)] for name in names)])
    display = rows.select(*shown, *ESTIMATE_COLUMNS)
    display = display if sort else display.sort("estimate", descending=True, maintain_order=True)
    quantity = " per ".join(names) if sample.is_binomial else names[0]
    notation = "average" if sample.is_binomial and not 0 < sample.values.mean() < 0.05 else "number"
    title, repeated = f"{quantity}, with luck removed", describe_repeated_totals(table)
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            *(
                Column(n, n, "number" if n != label and own[n].is_numeric() else "text")
                for n in shown
            ),
            *build_estimate_columns(notation, estimate="Estimate"),
        ),
        chart=partial(
            draw_ranked_intervals,
            panels=[
                IntervalPanel(
                    display.select(*ESTIMATE_COLUMNS, label=pl.nth(0)), quantity, notation
                )
            ],
            title=title,
            subtitle=f"Estimates with {describe_interval(interval)}.",
            estimate_label="Estimate",
        ),
        notes=(
            _describe_prior(prior, sample, interval),
            *table.log,
            f"Warning: {repeated}" if repeated else "",
        ),
        method=prior.method,
        population=prior.population,
        prior=prior,
    )
