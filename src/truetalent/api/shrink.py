"""`shrink`: the same estimate, for any successes out of trials or means with standard errors."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    check_choice,
    check_interval,
    describe_interval,
)
from truetalent.api.common.prior_files import PriorOption, write_prior
from truetalent.api.common.result import Result
from truetalent.api.common.rows import sort_rows
from truetalent.api.estimation.options import EstimatorOptions, parse_estimator_options
from truetalent.errors import InputError, InsufficientDataError
from truetalent.output.charts.intervals import draw_ranked_intervals
from truetalent.output.files import OutputPath
from truetalent.output.table import ESTIMATE_COLUMNS, Column
from truetalent.readers.sources import Source
from truetalent.readers.tables import Table, describe_repeated_totals, read_table
from truetalent.talent.birnbaum import BirnbaumPrior, fit_subsample_prior
from truetalent.talent.prior import Prior
from truetalent.talent.sample import Sample
from truetalent.talent.scalar import ScalarPrior, fit_sample_prior

# Squares of larger values, and reciprocal squares of smaller ones, overflow.
_MAGNITUDE_LIMIT = 1e100


def _read_covariates(table: Table, names: Sequence[str]) -> pl.DataFrame | None:
    columns = {}
    for name in names:
        index = table.find_column(name)
        try:
            columns[name] = table.parse_numbers(index)
        except InputError:
            columns[name] = table.get_text(index)
    return pl.DataFrame(columns) if columns else None


def _read_proportions(table: Table, indexes: list[int], covariates: pl.DataFrame | None) -> Sample:
    successes, trials = map(table.parse_counts, indexes)
    table.check_cells(
        indexes[0],
        (successes > trials).fill_null(False),
        f"exceeds the row's {table.headers[indexes[1]]!r}",
    )
    is_recorded = successes.is_not_null() & trials.is_not_null()
    successes_array, trials_array = (
        (c.fill_null(0) * is_recorded).cast(pl.Float64).to_numpy() for c in (successes, trials)
    )
    return Sample.from_counts(successes_array, trials_array, covariates)


def _read_means(table: Table, indexes: list[int], covariates: pl.DataFrame | None) -> Sample:
    means, errors = map(table.parse_numbers, indexes)
    table.check_cells(
        indexes[1], (errors < 0).fill_null(False), "is negative, so it is not a standard error"
    )
    for index, numbers in zip(indexes, (means, errors), strict=True):
        table.check_cells(
            index, (numbers.abs() > _MAGNITUDE_LIMIT).fill_null(False), "is too large"
        )
    is_recorded = (means.is_not_null() & errors.is_not_null()).to_numpy()
    with np.errstate(divide="ignore", over="ignore"):
        precisions = np.where(is_recorded, 1 / errors.to_numpy() ** 2, 0)
    values = np.where(is_recorded, means.to_numpy(), 0)
    return Sample(values, precisions, 1.0, np.zeros(len(values)), covariates=covariates)


def _fit_prior(sample: Sample, options: EstimatorOptions, source: str) -> Prior:
    if isinstance(options.prior, tuple):
        model = ScalarPrior.from_parameters(*options.prior, is_binomial=sample.is_binomial)
        return Prior("beta-binomial", "none; the prior is given", model)
    members = sample.select_rows(
        sample.trials >= options.minimum_trials if sample.is_binomial else sample.trials > 0
    )
    requirement = (
        f"{options.minimum_trials:,}+ trials" if sample.is_binomial else "a standard error"
    )
    if len(members.values) < 2:
        raise InsufficientDataError(
            f"A prior needs 2 rows with {requirement}, and {source} has {len(members.values)}. "
            "Give one with --prior FILE or --prior A,B."
        )
    population = f"{len(members.values):,} rows of {source} with {requirement}"
    if options.method == "birnbaum":
        return Prior("birnbaum", population, fit_subsample_prior(members, options.settings))
    return Prior("beta-binomial", population, fit_sample_prior(members), options.prior_by)


def _estimate_rows(sample: Sample, prior: Prior, interval: float) -> pl.DataFrame:
    model = prior.model
    if prior.role is not None or not isinstance(model, ScalarPrior | BirnbaumPrior):
        raise InputError("The prior was saved for `talent`. Save one with `shrink --save-prior`.")
    posterior = model.update(sample)
    observed = np.where(sample.trials > 0, sample.values, np.nan)
    values = (observed, posterior.mean, *posterior.compute_interval(interval))
    return pl.DataFrame(dict(zip(ESTIMATE_COLUMNS, values, strict=True)), nan_to_null=True)


def _describe_prior(prior: Prior, sample: Sample, interval: float) -> list[str]:
    if prior.columns:
        return [f"The prior varies by {', '.join(prior.columns)}."]
    if not isinstance(prior.model, ScalarPrior | BirnbaumPrior) or not sample.trials.any():
        return []
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = prior.model.describe_spread(sample.select_rows(sample.trials > 0), interval)
    if spread.prior_trials is None:
        return [f"Prior: mean {spread.prior_mean:.4g}, with no detectable spread."]
    worth = f", worth {spread.prior_trials:,.0f} trials" * sample.is_binomial
    return [f"Prior: mean {spread.prior_mean:.4g}, SD {spread.sd_talent:.3g}{worth}."]


def shrink_rates(
    data: Source,
    *,
    successes: str | None = None,
    trials: str | None = None,
    mean: str | None = None,
    standard_error: str | None = None,
    method: str | None = None,
    prior: PriorOption = None,
    prior_by: Names = None,
    save_prior: OutputPath | None = None,
    population_min_trials: int | None = None,
    interval: float = DEFAULT_INTERVAL,
    min_trials: int | None = None,
    sort: str | None = None,
    encoding: str | None = None,
) -> Result:
    """Add `observed`, `estimate`, `lower` and `upper` to every row of `data`, in its own order."""
    check_interval(interval)
    is_binomial = successes is not None
    names = [name for name in (successes, trials, mean, standard_error) if name is not None]
    if len(names) != 2 or is_binomial != (trials is not None):
        raise InputError("Give either --successes and --trials, or --mean and --standard-error.")
    method = method and check_choice("method", method, ("beta-binomial", "birnbaum"))
    options = parse_estimator_options(
        method, prior=prior, prior_by=prior_by, population_min_trials=population_min_trials
    )
    if options.method == "dirichlet" and not isinstance(options.prior, Prior):
        raise InputError(
            "For shrink, --prior takes fitted, a --save-prior FILE, or two numbers A,B."
        )
    if not is_binomial and (options.method == "birnbaum" or min_trials or population_min_trials):
        raise InputError("The birnbaum method and trial minimums need --successes and --trials.")
    table = read_table(data, required=[*names, *options.prior_by], encoding=encoding)
    indexes = list(map(table.find_column, names))
    read_sample = _read_proportions if is_binomial else _read_means
    sample = read_sample(table, indexes, _read_covariates(table, options.prior_by))
    fitted = (
        options.prior
        if isinstance(options.prior, Prior)
        else _fit_prior(sample, options, table.source)
    )
    own = table.frame.rename({name: f"{name}_input" for name in ESTIMATE_COLUMNS}, strict=False)
    rows = own.hstack(_estimate_rows(sample, fitted, interval))
    rows = rows if min_trials is None else rows.filter(sample.trials >= min_trials)
    rows = rows if sort is None else sort_rows(rows, sort, sort)
    input_paths = (
        *options.input_paths,
        *([Path(data).expanduser()] if isinstance(data, str | PathLike) else []),
    )
    if save_prior is not None:
        write_prior(fitted, save_prior, input_paths)
    label = next((c.name for c in own if c.dtype == pl.String), own.columns[0])
    shown = [*dict.fromkeys([label, *(own.columns[index] for index in indexes)])]
    display = rows.select(*shown, *ESTIMATE_COLUMNS)
    display = display if sort else display.sort("estimate", descending=True, maintain_order=True)
    quantity = f"{successes} per {trials}" if is_binomial else str(mean)
    notation = "average" if is_binomial and not 0 < sample.values.mean() < 0.05 else "number"
    title = f"{quantity}, with luck removed"
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            *(
                Column(
                    name,
                    name,
                    "number" if name != label and own.schema[name].is_numeric() else "text",
                )
                for name in shown
            ),
            *(Column(name, name.capitalize(), notation) for name in ESTIMATE_COLUMNS),
        ),
        chart=partial(
            draw_ranked_intervals,
            rows=display.select(*ESTIMATE_COLUMNS, label=pl.nth(0)),
            title=title,
            subtitle=f"Estimates with {describe_interval(interval)}.",
            axis_label=quantity,
            notation=notation,
            estimate_label="Estimate",
        ),
        notes=(
            *_describe_prior(fitted, sample, interval),
            *table.log,
            *(f"Warning: {text}" for text in [describe_repeated_totals(table)] if text),
        ),
        method=fitted.method,
        population=fitted.population,
        prior=fitted,
        input_paths=input_paths,
    )
