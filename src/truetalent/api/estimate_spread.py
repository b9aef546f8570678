"""`spread`: how much of a stat is talent, and after how many trials can it be trusted?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import list_roles, load_history, select_lines, select_shown
from truetalent.data.row_filter import RowFilter
from truetalent.options import DEFAULT_INTERVAL, Names, SeasonOption, check_interval
from truetalent.output_files import OutputPath
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.spread_result import present_spread
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption, list_supported_stats
from truetalent.talent.estimator_options import MethodOption, choose_estimator
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.talent.prior_files import save_fitted_prior


@document_parameters
@cache_result
def estimate_spread(
    *,
    stat: StatOption = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: MethodOption = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior_by: Names = None,
    save_prior: OutputPath | None = None,
    sample_size: int | None = None,
    repeats: int | None = None,
    regress_to: str | None = None,
    seed: int = 0,
    interval: float = DEFAULT_INTERVAL,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate the SD of talent in `stat` or, without it, in every stat that the data supports.

    `sd_talent` has the bounds `lower` and `upper`, and `prior_trials` is the sample at which a rate
    is half talent. The default method uses one season.
    """
    check_interval(interval)
    choice = choose_estimator(
        method,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
        one_season_options={"save_prior": save_prior},
        uses_history=False,
        sample_size=sample_size,
        repeats=repeats,
        regress_to=regress_to,
        seed=seed,
    )
    dataset = load_history(data, role, None, column, encoding, estimated=stat)
    recognition = None if prior_by else recognize_partial_file(dataset)
    dataset = recognition.dataset if recognition else dataset
    lines = select_lines(dataset, list_roles(role, stat), season, league, population_min_trials)
    lines = select_shown(lines, RowFilter(), recognition)[0]
    fit = choice.estimator.fit(
        lines, stat or [s for s in list_supported_stats(lines.frame, lines.role) if not s.base]
    )
    result = present_spread(lines, fit, sort, interval)
    save_fitted_prior(fit.prior, save_prior, result.input_paths)
    return result
