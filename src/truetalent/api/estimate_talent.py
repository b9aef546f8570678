"""`talent`: who is really best at this stat?"""

import polars as pl

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import (
    list_career_seasons,
    list_roles,
    load_history,
    select_lines,
    select_shown,
)
from truetalent.data.row_filter import RowFilter
from truetalent.options import DEFAULT_INTERVAL, Names, SeasonOption, check_integer, check_interval
from truetalent.output_files import OutputPath
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.talent_result import present_talent
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.stats.career_lines import MAXIMUM_PEAK, describe_span
from truetalent.stats.support import StatOption, resolve_stats
from truetalent.talent.career_talent import combine_estimates
from truetalent.talent.estimator_options import MethodOption, choose_estimator
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.talent.prior_files import PriorOption, save_fitted_prior


@document_parameters
@cache_result
def estimate_talent(
    *,
    stat: StatOption = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: MethodOption = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    prior_by: Names = None,
    save_prior: OutputPath | None = None,
    park_adjust: bool = False,
    sample_size: int | None = None,
    repeats: int | None = None,
    regress_to: str | None = None,
    seed: int = 0,
    look_ahead: bool = True,
    career: bool = False,
    peak: int | None = None,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate each player's true talent in `stat`, with luck removed, and its interval.

    The result has one row per player, season and stat, with `observed`, `estimate`, `lower`,
    `upper`, `sd` and `luck`. With `career` or `peak`, a row is the mean over those seasons, and
    `season` is their last.
    """
    check_integer("peak", peak, 1, MAXIMUM_PEAK)
    check_interval(interval)
    choice = choose_estimator(
        method,
        prior=prior,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
        one_season_options={"save_prior": save_prior},
        look_ahead=look_ahead,
        sample_size=sample_size,
        repeats=repeats,
        regress_to=regress_to,
        seed=seed,
    )
    role, stat = choice.imply_stat(role, stat)
    dataset, row_filter = (
        load_history(data, role, update, column, encoding, estimated=stat),
        RowFilter(team, player, position, min_trials),
    )
    roles, span = list_roles(role, stat), describe_span(career, peak)
    recognition = recognize_partial_file(dataset) if choice.is_fitted and not prior_by else None
    dataset = recognition.dataset if recognition else dataset
    if span and season is None:
        season = list_career_seasons(dataset, roles)
    lines = select_lines(dataset, roles, season, league, population_min_trials, row_filter)
    lines, shown = select_shown(lines, row_filter, recognition, is_career=bool(span))
    fit = choice.estimator.fit(
        lines, resolve_stats(dataset, shown.frame, lines.role, stat) if recognition else stat
    )
    posterior = fit.predict(shown)
    estimates = combine_estimates(posterior, peak) if span else posterior
    rows = estimates.summarize_stats(interval, park_adjust=park_adjust)
    rows = row_filter.select_trials(rows, pl.col("trials"))
    result = present_talent(
        shown if recognition else lines,
        fit,
        posterior,
        rows,
        sort=sort,
        span=span,
        interval=interval,
        park_adjust=park_adjust,
        is_fitted=choice.is_fitted and not recognition,
    ).add_sources(dataset, paths=choice.input_paths)
    save_fitted_prior(fit.prior, save_prior, result.input_paths)
    return result
