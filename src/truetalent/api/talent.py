"""`talent`: who is really best at this stat?"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.common.prior_files import PriorOption, write_prior
from truetalent.api.common.request import load_selection
from truetalent.api.common.result import Result
from truetalent.api.common.rows import filter_rows, sort_rows
from truetalent.api.common.selection import (
    label_players,
    select_role,
)
from truetalent.api.common.support import (
    describe_definition,
    describe_unknown_roles,
    match_recorded,
    resolve_stat,
)
from truetalent.api.estimation.fits import (
    SeasonFit,
    describe_fallbacks,
    describe_methods,
    describe_populations,
    fit_seasons,
)
from truetalent.api.estimation.options import parse_estimator_options
from truetalent.api.estimation.tables import tabulate_fits
from truetalent.errors import InputError
from truetalent.output.charts.intervals import draw_ranked_intervals
from truetalent.output.files import OutputPath
from truetalent.output.table import ESTIMATE_COLUMNS, Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.talent.prior import Prior


def get_single_prior(fits: Sequence[SeasonFit], save_prior: OutputPath | None) -> Prior | None:
    """Return the prior, if the fits have just one; `save_prior` requires that."""
    if save_prior is not None and len(fits) > 1:
        raise InputError("--save-prior needs one season, one league group and one --stat.")
    return fits[0].prior if len(fits) == 1 else None


def _describe_selection_bias(fit: SeasonFit, is_default_population: bool) -> list[str]:
    trials = fit.population.members.sample.trials
    if is_default_population and len(trials) >= 20 and trials.min() > 0.2 * np.median(trials):
        return [
            "No row has few trials. If this is a leaderboard, its prior flatters everyone: run "
            "--save-prior FILE on the full league and --prior FILE here."
        ]
    return []


def estimate_talent(
    *,
    stat: str | None = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: str | None = None,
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
    """Estimate each player's true talent in `stat`, with luck removed, and its interval."""
    check_interval(interval)
    options = parse_estimator_options(
        method,
        prior=prior,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
        sample_size=sample_size,
        repeats=repeats,
        regress_to=regress_to,
        seed=seed,
        is_single_season=save_prior is not None,
    )
    role, stat = options.imply_stat(role, stat)
    dataset, role, seasons = load_selection(
        data, role, stat, season, update, column, encoding, player, position
    )
    lines = select_role(dataset, role, seasons, league, player, position, team)
    definition = resolve_stat(dataset, lines, role, stat)
    fits, notes = fit_seasons(dataset, lines, [definition], options)
    rows = filter_rows(
        tabulate_fits(fits, interval, park_adjust),
        dataset,
        team=team,
        player=player,
        position=position,
        min_trials=min_trials,
    )
    rows = sort_rows(
        rows, sort, "estimate", () if definition.higher_is_better else ESTIMATE_COLUMNS
    )
    if len(fits) > 1:
        shown = set(rows["player_id"])
        fits = [fit for fit in fits if not shown.isdisjoint(fit.lines["player_id"])]
    fitted_prior = get_single_prior(fits, save_prior)
    input_paths = dataset.paths + options.input_paths
    if save_prior is not None and fitted_prior is not None:
        write_prior(fitted_prior, save_prior, input_paths)
    if unrecorded_count := lines.filter(~match_recorded(lines, definition)).height:
        notes.append(
            f"{unrecorded_count:,} rows lack a count that {definition.label} needs and are omitted."
        )
    if park_adjust and (rows["park_factor"] == 1).all():
        notes.append("The data has no park factors, so nothing is adjusted.")
    if covariates := fits[0].prior and fits[0].prior.columns:
        notes.append(f"The prior varies by {', '.join(covariates)}.")
    is_default_population = options.prior == "fitted" and population_min_trials is None
    notes += _describe_selection_bias(
        fits[-1], is_default_population and dataset.season_in_progress is None
    )
    title = join_title(
        f"{definition.label} talent of {'batters' if role == 'batting' else 'pitchers'}",
        describe_seasons(seasons),
        "park-adjusted" * park_adjust,
    )
    basis = f"{describe_interval(interval)}, {describe_methods(fits)} method"
    labels = ("Observed", "Talent", "Lower", "Upper")
    return Result(
        frame=rows,
        title=f"{title} ({basis})",
        columns=(
            Column("name", "Player"),
            *[Column("season", "Year", "integer")] * (len(seasons) > 1),
            Column("team", "Team", is_optional=True),
            Column("trials", "Trials", "integer"),
            *map(
                partial(Column, notation=definition.notation), ESTIMATE_COLUMNS, labels, strict=True
            ),
        ),
        chart=partial(
            draw_ranked_intervals,
            rows=rows.with_columns(label=label_players(seasons)),
            title=title,
            subtitle=f"Estimates with {basis}.",
            axis_label=definition.label,
            notation=definition.notation,
        ),
        notes=(
            *notes,
            *describe_fallbacks(fits),
            *describe_definition(lines, definition),
            *describe_unknown_roles(dataset, lines, role),
            *dataset.notes,
        ),
        method=describe_methods(fits),
        population=describe_populations(fits),
        prior=fitted_prior,
        fits={fit.season: fit.prior for fit in fits},
        input_paths=input_paths,
    )
