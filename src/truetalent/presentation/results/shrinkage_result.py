"""The result of `shrink`."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
import polars as pl

from truetalent.inference.adaptive_prior import AdaptivePrior
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.options import describe_interval
from truetalent.presentation.charts.interval_charts import IntervalPanel
from truetalent.presentation.charts.prior_charts import draw_shrinkage
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import build_estimate_columns
from truetalent.presentation.sorting import resolve_sort_column, sort_rows
from truetalent.presentation.text_table import Column
from truetalent.providers.generic_table import describe_repeated_totals
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.talent.posterior import ESTIMATE_COLUMNS
from truetalent.talent.prior import Prior


def _describe_components(model: AdaptivePrior) -> str:
    components = model.summarize_components()
    family = "beta" if model.single.is_binomial else "normal"
    parts = [f"mean {mean:.4g}, SD {deviation:.3g}" for _, mean, deviation in components]
    if len(parts) == 1:
        return f"Prior: one {family} distribution with {parts[0]}."
    shares = (
        f"{100 * weight:.3g}% with {p}" for (weight, *_), p in zip(components, parts, strict=True)
    )
    return f"Prior: a mixture of {len(parts)} {family} distributions: {'; '.join(shares)}."


def _list_prior_notes(prior: Prior, sample: Sample, interval: float) -> list[str]:
    model = prior.model
    varies = f"The prior varies by {', '.join(prior.columns)}." if prior.columns else ""
    if not isinstance(model, AdaptivePrior):
        return [varies or _describe_spread(prior, sample, interval)]
    notes = [_describe_components(model), varies]
    if slope := sum(mixture.slope for mixture in model.mixtures):
        rows = "more trials" if sample.is_binomial else "smaller standard errors"
        direction = "higher" if slope > 0 else "lower"
        notes.append(f"Rows with {rows} tend to be {direction}, and the prior partly follows that.")
    return notes


def _describe_spread(prior: Prior, sample: Sample, interval: float) -> str:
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
    scalars = [n for n, t in own.items() if not t.is_nested() and t not in (pl.Binary, pl.Object)]
    label = next((name for name in scalars if own[name] == pl.String), scalars[0])
    shown = dict.fromkeys([label, *(own.names()[table.find_column(name)] for name in names)])
    sorted_names = [resolve_sort_column(rows, sort)] if sort else []
    display = rows.select(*dict.fromkeys((*shown, *ESTIMATE_COLUMNS, *sorted_names)))
    display = display if sort else display.sort("estimate", descending=True, maintain_order=True)
    quantity = " per ".join(names) if sample.is_binomial else names[0]
    notation = "average" if sample.is_binomial and not 0 < sample.values.mean() < 0.05 else "number"
    title, repeated = f"{quantity}, with luck removed", describe_repeated_totals(table)
    return Result(
        frame=rows,
        display_frame=display,
        sort=sort,
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            *(
                Column(n, n, "number" if n != label and own[n].is_numeric() else "text")
                for n in shown
            ),
            *build_estimate_columns(notation, estimate="Estimate"),
        ),
        chart=partial(
            draw_shrinkage,
            panel=IntervalPanel(
                display.select(*ESTIMATE_COLUMNS, label=pl.nth(0)), quantity, notation
            ),
            model=cast(SampleModel, prior.model),
            sample=sample,
            title=title,
            subtitle=f"Estimates with {describe_interval(interval)}.",
        ),
        notes=(
            *_list_prior_notes(prior, sample, interval),
            *table.log,
            f"Warning: {repeated}" if repeated else "",
        ),
        method=prior.method,
        population=prior.population,
        prior=prior,
    )
