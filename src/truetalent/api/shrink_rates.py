"""`shrink`: the same estimate, for any successes out of trials or means with standard errors."""

from truetalent.errors import InputError
from truetalent.options import DEFAULT_INTERVAL, Names, check_choice, check_integer, check_interval
from truetalent.output_files import OutputPath
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.shrinkage_result import present_shrinkage
from truetalent.providers.arguments import Source, list_paths
from truetalent.providers.generic_table import read_table
from truetalent.talent.estimator_options import choose_table_estimator
from truetalent.talent.prior_files import PriorOption, save_fitted_prior
from truetalent.talent.shrinkage import (
    add_estimates,
    fit_table_prior,
    list_prior_columns,
    read_sample,
)


@document_parameters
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
    """Add `observed`, `estimate`, `lower` and `upper` to every row of `data`, in its own order.

    Name either `successes` and `trials`, or `mean` and `standard_error`.
    """
    check_interval(interval)
    check_integer("population_min_trials", population_min_trials, 0)
    is_binomial = successes is not None
    names = [name for name in (successes, trials, mean, standard_error) if name is not None]
    if len(names) != 2 or is_binomial != (trials is not None):
        raise InputError("Give either `successes` and `trials`, or `mean` and `standard_error`.")
    method = method and check_choice("method", method, ("adaptive", "beta-binomial", "birnbaum"))
    if not is_binomial and (method == "birnbaum" or min_trials or population_min_trials):
        raise InputError("The birnbaum method and trial minimums need `successes` and `trials`.")
    estimator, paths = choose_table_estimator(method, prior, prior_by, population_min_trials)
    covariates = list_prior_columns(estimator)
    table = read_table(data, required=[*names, *covariates], encoding=encoding)
    sample = read_sample(table, names, covariates, is_binomial=is_binomial)
    fitted = fit_table_prior(sample, estimator, population_min_trials, table.source)
    rows = add_estimates(table.frame, sample, fitted, interval)
    rows = rows if min_trials is None else rows.filter(sample.trials >= min_trials)
    result = present_shrinkage(
        table, names, rows, sample, fitted, sort=sort, interval=interval
    ).add_sources(paths=(*paths, *list_paths(data)))
    save_fitted_prior(fitted, save_prior, result.input_paths)
    return result
