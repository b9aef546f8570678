"""Any table's rates or means, regressed toward a prior."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.adaptive_prior import fit_adaptive_prior
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.inference.scalar_prior import MAGNITUDE_LIMIT, ScalarPrior, fit_sample_prior
from truetalent.inference.subsampling import DEFAULT_SAMPLE_SIZE, fit_subsample_prior
from truetalent.options import list_names
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.talent.adaptive_estimator import AdaptiveEstimator
from truetalent.talent.estimators import (
    BetaBinomialEstimator,
    BirnbaumEstimator,
    DirichletEstimator,
    SavedPriorEstimator,
)
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.posterior import ESTIMATE_COLUMNS
from truetalent.talent.prior import Prior

# Rows per posterior update, which bounds the memory of arrays of components by rows.
_CHUNK_SIZE = 12_000


def _read_covariates(table: SourceTable, names: Sequence[str]) -> pl.DataFrame | None:
    columns = {}
    for name in names:
        index = table.find_column(name)
        try:
            # Text usually shows in the first rows, where it is much cheaper to find.
            table.filter_rows(pl.int_range(table.cells.height, eager=True) < 100).parse_numbers(
                index
            )
            columns[name] = table.parse_numbers(index)
        except InputError:
            columns[name] = table.get_text(index)
    return pl.DataFrame(columns) if columns else None


def _read_proportions(
    table: SourceTable, indexes: list[int], covariates: pl.DataFrame | None
) -> Sample:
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


def _read_means(table: SourceTable, indexes: list[int], covariates: pl.DataFrame | None) -> Sample:
    means, errors = map(table.parse_numbers, indexes)
    table.check_cells(
        indexes[1], (errors < 0).fill_null(False), "is negative, so it is not a standard error"
    )
    for index, numbers in zip(indexes, (means, errors), strict=True):
        table.check_cells(index, (numbers.abs() > MAGNITUDE_LIMIT).fill_null(False), "is too large")
    is_recorded = (means.is_not_null() & errors.is_not_null()).to_numpy()
    with np.errstate(divide="ignore", over="ignore"):
        precisions = np.where(is_recorded, 1 / errors.to_numpy() ** 2, 0)
    values = np.where(is_recorded, means.to_numpy(), 0)
    return Sample(values, precisions, 1.0, np.zeros(len(values)), covariates=covariates)


def read_sample(
    table: SourceTable, names: Sequence[str], prior_by: Sequence[str], *, is_binomial: bool
) -> Sample:
    """Return the columns `names`: successes and trials, or means and standard errors."""
    read = _read_proportions if is_binomial else _read_means
    return read(table, list(map(table.find_column, names)), _read_covariates(table, prior_by))


def list_prior_columns(estimator: TalentEstimator) -> list[str]:
    """Return the columns that the prior of `estimator` varies by."""
    if isinstance(estimator, SavedPriorEstimator):
        return list(estimator.prior.columns)
    return list_names(getattr(estimator, "prior_by", None))


def fit_table_prior(
    sample: Sample, estimator: TalentEstimator, min_trials: int | None, source: str
) -> Prior:
    """Return the prior that `estimator` has, or fits to the rows with at least `min_trials`."""
    if isinstance(estimator, SavedPriorEstimator):
        return estimator.prior
    if isinstance(estimator, DirichletEstimator):
        raise InputError("Here `prior` takes fitted, a file from `save_prior`, or two numbers A,B.")
    if isinstance(estimator, BetaBinomialEstimator) and estimator.parameters is not None:
        model = ScalarPrior.from_parameters(*estimator.parameters, is_binomial=sample.is_binomial)
        return Prior(estimator.name, "none; the prior is given", model)
    is_birnbaum = isinstance(estimator, BirnbaumEstimator)
    minimum = max(min_trials or 0, DEFAULT_SAMPLE_SIZE if is_birnbaum else 1)
    members = sample.select_rows(
        sample.trials >= minimum if sample.is_binomial else sample.trials > 0
    )
    requirement = f"{minimum:,}+ trials" if sample.is_binomial else "a standard error"
    if len(members.values) < 2:
        raise InsufficientDataError(
            f"A prior needs 2 rows with {requirement}, and {source} has {len(members.values)}. "
            "Give a saved one, or two numbers, as `prior`."
        )
    population = f"{len(members.values):,} rows of {source} with {requirement}"
    if is_birnbaum:
        return Prior(BirnbaumEstimator.name, population, fit_subsample_prior(members))
    columns = tuple(list_prior_columns(estimator))
    if isinstance(estimator, AdaptiveEstimator):
        return Prior(estimator.name, population, fit_adaptive_prior(members), columns)
    return Prior(estimator.name, population, fit_sample_prior(members), columns)


def _summarize_rows(model: SampleModel, sample: Sample, interval: float) -> FloatArray:
    """Return the estimates, lower bounds and upper bounds."""
    inverse = distinct = np.arange(len(sample.values))
    if sample.is_binomial:
        # Most rows of a large table of counts repeat.
        covariates = () if sample.covariates is None else sample.covariates
        keys = pl.DataFrame(
            {str(i): c for i, c in enumerate((sample.values, sample.trials, *covariates))}
        )
        first = (
            keys.with_row_index()
            .select(pl.first("index").over(keys.columns))
            .to_series()
            .to_numpy()
        )
        is_first = first == distinct
        distinct, inverse = distinct[is_first], (is_first.cumsum() - 1)[first]

    def summarize_chunk(rows: IntArray) -> FloatArray:
        posterior = model.update(sample.select_rows(rows))
        return np.array([posterior.mean, *posterior.compute_interval(interval)])

    chunks = np.array_split(distinct, len(distinct) // _CHUNK_SIZE + 1)
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, 4)) as executor:
        return np.hstack(list(executor.map(summarize_chunk, chunks))).take(inverse, axis=1)


def add_estimates(
    rows: pl.DataFrame, sample: Sample, prior: Prior, interval: float
) -> pl.DataFrame:
    """Add `ESTIMATE_COLUMNS` to `rows`, whose own columns of those names get a suffix."""
    if prior.role is not None or not isinstance(prior.model, SampleModel):
        raise InputError(
            "The prior was saved for `estimate_talent()`. Save one from `shrink_rates()`."
        )
    observed = np.where(sample.trials > 0, sample.values, np.nan)
    values = (observed, *_summarize_rows(prior.model, sample, interval))
    for name in ESTIMATE_COLUMNS:
        unused = name
        while unused in rows:
            unused += "_input"
        rows = rows.rename({name: unused}, strict=False)
    return rows.hstack(
        list(map(partial(pl.Series, nan_to_null=True), ESTIMATE_COLUMNS, values, strict=True))
    )
