"""`replacement`: where is replacement level, by each definition?"""

from truetalent.api.baseline_option import load_baseline
from truetalent.api.result_cache import cache_result
from truetalent.api.selection import list_roles, load_history, resolve_role, resolve_seasons
from truetalent.data.population import Population
from truetalent.errors import InputError
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_integer,
    check_interval,
    refuse_options,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.replacement_result import present_levels
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.talent.prior_files import PriorOption, resolve_prior
from truetalent.value.replacement.level_request import (
    DEFAULT_COMPONENT_COUNT,
    DEFAULT_MIN_TRIALS,
    DEFAULT_SHARE,
    LevelRequest,
)
from truetalent.value.replacement.levels import REPLACEMENT_METHODS, convert_prior, estimate_levels
from truetalent.value.war.reference_league import build_reference_league


@document_parameters
@cache_result
def estimate_replacement_level(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: Names = None,
    league: Names = None,
    baseline: Data = None,
    prior: PriorOption = None,
    components: int = DEFAULT_COMPONENT_COUNT,
    share: float = DEFAULT_SHARE,
    population_min_trials: int = DEFAULT_MIN_TRIALS,
    interval: float = DEFAULT_INTERVAL,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate replacement level by each `method`, in runs created per out or in FIP.

    The rows have `level`, its interval, `league_ratio` and `runs_below_average`. They are
    those of `baseline` or, for recognized major-leaguers, of the built-in league.
    """
    check_interval(interval)
    check_integer("components", components, 2, 6)
    check_integer("population_min_trials", population_min_trials, 1)
    if not 0 < share <= 1:
        raise InputError(f"`share` must be above 0 and at most 1, such as 0.8; got {share}.")
    names = split_names(method) or list(REPLACEMENT_METHODS)
    methods = list(
        dict.fromkeys(check_choice("method", name, REPLACEMENT_METHODS) for name in names)
    )
    if "heuristic" not in methods:
        refuse_options("without the heuristic method", share=share != DEFAULT_SHARE)
    if not {"mixture", "pooled"} & set(methods):
        refuse_options(
            "without a mixture", prior=prior, components=components != DEFAULT_COMPONENT_COUNT
        )
    choice, prior_paths = resolve_prior(prior, default="daub")
    reference = build_reference_league(
        load_history(data, role, None, column, encoding, has_other_files=baseline is not None),
        load_baseline(baseline, role, column, encoding),
    )
    role = resolve_role(reference.dataset, list_roles(role, None))
    seasons = reference.select_league_seasons(
        role, resolve_seasons(reference.dataset, season, role)
    )
    resolve_role(reference.league, [role])
    population = Population(role, seasons, tuple(split_names(league)), population_min_trials)
    request = LevelRequest(
        reference.league, population, interval, convert_prior(choice, role), components, share
    )
    return present_levels(request, *estimate_levels(request, methods), sort).add_sources(
        *dict.fromkeys([reference.dataset, reference.league]), paths=prior_paths
    )
