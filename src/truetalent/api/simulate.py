"""`simulate`: what could his season, or the league's, have looked like?"""

from collections.abc import Mapping
from functools import partial

import numpy as np

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_integer,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.common.players import identify_player, list_player_roles, load_player_season
from truetalent.api.common.prior_files import PriorOption
from truetalent.api.common.request import load_selection
from truetalent.api.common.result import Result
from truetalent.api.common.selection import load_history, select_role
from truetalent.api.common.support import (
    resolve_stat,
)
from truetalent.api.estimation.fits import describe_fallbacks, fit_seasons
from truetalent.api.estimation.options import parse_estimator_options
from truetalent.api.estimation.simulation import (
    SUMMARY_COLUMNS,
    count_trials,
    list_stats,
    replace_lines,
    simulate_fit,
    summarize_seasons,
)
from truetalent.errors import InputError
from truetalent.output.charts.talent import draw_simulation
from truetalent.output.table import Column
from truetalent.readers.hypothetical import parse_line
from truetalent.readers.sources import ColumnMap, Data
from truetalent.stats.registry import Line

_PLAYER_SEASON_LIMIT = 2_000_000


def simulate_season(
    name: str | None = None,
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    method: str | None = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    line: str | Mapping[str, int] | None = None,
    prior_only: bool = False,
    pa: int | None = None,
    innings: float | None = None,
    draws: int | None = None,
    seed: int = 0,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Simulate the season of player `name`, a hypothetical `line`, the prior alone, or the league.

    The result's `fits` maps each stat to its simulated values, draws by players.
    """
    check_interval(interval)
    check_integer("pa", pa, 1, 100_000)
    check_integer("draws", draws, 1, _PLAYER_SEASON_LIMIT)
    if (name is not None) + (line is not None) + prior_only > 1:
        raise InputError("Give only one of NAME, --line and --prior-only.")
    is_hypothetical = line is not None or prior_only
    options = parse_estimator_options(
        method,
        prior=prior,
        population_min_trials=population_min_trials,
        seed=seed,
        is_single_season=is_hypothetical,
    )
    role, stat = options.imply_stat(role, stat)
    if name is None:
        dataset, role, seasons = load_selection(data, role, stat, season, update, column, encoding)
        if len(seasons) > 1:
            raise InputError(f"simulate takes one season; got {describe_seasons(seasons)}.")
        lines, player_ids = select_role(dataset, role, seasons, league), None
    else:
        dataset = load_history(data, role, update, column, encoding)
        player_ids = [identify_player(dataset, name, season)]
        role = list_player_roles(dataset, player_ids[0], role, stat, season)[0]
        lines = load_player_season(dataset, player_ids[0], role, season, league)
    definition = resolve_stat(dataset, lines, role, stat)
    fits, _ = fit_seasons(dataset, lines, [definition], options, player_ids)
    fit = max(fits, key=lambda candidate: candidate.lines.height)
    subject = "the league" if name is None else fit.lines["name"][0]
    if is_hypothetical:
        fit, subject = (
            replace_lines(fit, parse_line(line, role)),
            "the prior alone" if prior_only else "a hypothetical line",
        )
    draws = draws or max(min(10_000, 130_000 // fit.lines.height), 20)
    if draws * fit.lines.height > _PLAYER_SEASON_LIMIT:
        raise InputError(
            f"draws times players must be at most {_PLAYER_SEASON_LIMIT:,}; "
            f"got {draws:,} times {fit.lines.height:,}."
        )
    actual, simulated = simulate_fit(fit, count_trials(fit, pa, innings), draws, seed)
    stats = list_stats(fit)
    rows = summarize_seasons(fit, actual, simulated, stats, interval)
    trial_count = np.mean(definition.trials(Line(simulated.counts.get))) * (fit.lines.height == 1)
    title = join_title(f"Simulated seasons of {subject}", describe_seasons([fit.season]))
    basis = f"{draws:,} draws, {fit.method} method"
    values = {s.name: simulated.evaluate(s, is_pooled=False) for s in stats}
    return Result(
        frame=rows.drop("label", "_notation"),
        display_frame=rows,
        title=f"{title} ({describe_interval(interval)}, {basis})",
        columns=(
            Column("label", "Stat"),
            *(Column(n, n.capitalize(), "row") for n in SUMMARY_COLUMNS),
        ),
        chart=partial(
            draw_simulation,
            simulated=values[definition.name].ravel(),
            actual=actual.evaluate(definition, is_pooled=False),
            spacing=1 / trial_count if definition.kind == "proportion" and trial_count else 0,
            stat=definition,
            title=title,
            subtitle=f"{basis}. Each draws true talent, then a season's luck.",
        ),
        notes=(*describe_fallbacks([fit]), *dataset.notes),
        method=fit.method,
        population=fit.description,
        prior=fit.prior,
        fits=values,
        input_paths=dataset.paths + options.input_paths,
        default_top=rows.height,
    )
