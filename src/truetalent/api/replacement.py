"""`replacement`: where is replacement level, by each definition?"""

from collections.abc import Sequence
from functools import partial

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_integer,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
    split_names,
)
from truetalent.api.common.prior_files import PriorChoice, PriorOption, resolve_prior
from truetalent.api.common.request import load_selection
from truetalent.api.common.result import Result
from truetalent.api.common.rows import sort_rows
from truetalent.api.common.selection import build_league_filter
from truetalent.errors import ConvergenceError, InputError, InsufficientDataError
from truetalent.lines import select_stints
from truetalent.output.charts.intervals import draw_ranked_intervals
from truetalent.output.charts.replacement import draw_level_history, draw_mixture
from truetalent.output.charts.style import Chart
from truetalent.output.progress import track_progress
from truetalent.output.table import Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.talent.dirichlet import DirichletPrior, check_outcome_prior, get_outcome_matrix
from truetalent.talent.prior import Prior
from truetalent.value.binning import MINIMUM_PLAYER_COUNT, compute_predictive
from truetalent.value.population import CUTOFF_COUNTS, FULL_SEASON, LevelRequest, estimate_level
from truetalent.value.replacement import REPLACEMENT_METHODS

_LEADING_COLUMNS = (
    "season",
    "role",
    "method",
    "level",
    "lower",
    "upper",
    "league_ratio",
    "runs_below_average",
)


def _convert_prior(prior: PriorChoice, role: str) -> str | tuple[float, ...]:
    if isinstance(prior, Prior):
        if not isinstance(prior.model, DirichletPrior) or prior.role != role:
            raise InputError(f"The mixture needs a {role} prior saved with --method dirichlet.")
        prior = tuple(prior.model.alpha @ get_outcome_matrix(role) + 1e-9)
    if isinstance(prior, tuple):
        check_outcome_prior(role, prior)
    return prior


def _estimate_levels(
    request: LevelRequest, methods: Sequence[str]
) -> tuple[pl.DataFrame, list[str]]:
    """Run each method; one that cannot serve leaves a note, unless none can."""
    frames, errors, notes = [], [], []
    seasons = request.league["season"].to_list()
    for method in track_progress(methods, "Estimating levels") if len(seasons) > 1 else methods:
        try:
            frames.append(estimate_level(request, method))
        except (InsufficientDataError, ConvergenceError) as error:
            errors.append(error)
            notes.append(f"No {method} level: {error}")
            continue
        if omitted := sorted(set(seasons) - set(frames[-1]["season"])):
            notes.append(
                f"No {method} level in {', '.join(map(str, omitted))}: the population is too small "
                f"(the mixture needs {MINIMUM_PLAYER_COUNT} players), or the fit did not converge."
            )
    if not frames:
        raise errors[0]
    if omitted := sorted(set(request.seasons or ()) - set(seasons), key=str):
        notes.append(f"No population in {describe_seasons(omitted)}.")
    rows = pl.concat(frames, how="diagonal_relaxed")
    return rows.select(*_LEADING_COLUMNS, pl.exclude(_LEADING_COLUMNS)), notes


def _describe_components(rows: pl.DataFrame, component_count: int) -> list[str]:
    notes = []
    for row in rows.filter(pl.col("method") == "mixture").iter_rows(named=True):
        components = (
            "{:.3f} ({:.3f}, {:.0%})".format(
                *(row[f"component_{index}_{name}"] for name in ("mean", "variance", "weight"))
            )
            for index in range(1, component_count + 1)
        )
        notes.append(f"Mixture components, log10 mean (variance, weight): {', '.join(components)}.")
    return notes


def _choose_chart(request: LevelRequest, rows: pl.DataFrame, title: str) -> Chart:
    subtitle = f"By each definition, with {describe_interval(request.interval)}."
    if rows["season"].n_unique() > 1:
        return partial(
            draw_level_history, rows=rows, stat=request.stat, title=title, subtitle=subtitle
        )
    if "mixture" in rows["method"]:
        predictive = compute_predictive(request)
        return partial(
            draw_mixture,
            bins=predictive.bins,
            masses=predictive.histograms[0],
            rows=rows,
            stat=request.stat,
            title=title,
        )
    return partial(
        draw_ranked_intervals,
        rows=rows.select("lower", "upper", label="method", estimate="level"),
        title=title,
        subtitle=subtitle,
        axis_label=request.stat.label,
        notation=request.stat.notation,
        estimate_label="Replacement level",
    )


def estimate_replacement_level(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: Names = None,
    league: Names = None,
    prior: PriorOption = None,
    components: int = 3,
    share: float = 0.8,
    population_min_trials: int = 11,
    interval: float = DEFAULT_INTERVAL,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate replacement level by each `method`, in runs created per out or in FIP.

    The population has at least `population_min_trials` at-bats, or outs for pitchers. `prior` and
    `components` configure the mixture, and `share` the heuristic.
    """
    check_interval(interval)
    check_integer("components", components, 2, 6)
    check_integer("population_min_trials", population_min_trials, 1)
    if not 0 < share <= 1:
        raise InputError(f"share must be above 0 and at most 1, such as 0.8; got {share}.")
    methods = [check_choice("method", name, REPLACEMENT_METHODS) for name in split_names(method)]
    choice, prior_paths = resolve_prior(prior, default="daub")
    dataset, role, seasons = load_selection(data, role, None, season, None, column, encoding)
    stints = select_stints(dataset, role, seasons).select("season", "league", "league_group")
    league_filter = build_league_filter(stints, league)
    leagues = stints.filter(league_filter)["league"].unique().sort()
    request = LevelRequest(
        dataset,
        role,
        seasons,
        league_filter,
        interval,
        population_min_trials - 1,
        _convert_prior(choice, role),
        components,
        share,
    )
    rows, notes = _estimate_levels(
        request, list(dict.fromkeys(methods)) or list(REPLACEMENT_METHODS)
    )
    rows = sort_rows(rows, sort, "season")
    if len(seasons) == 1:
        notes = _describe_components(rows, components) + notes
    title = join_title(
        f"Replacement level of {'batters' if role == 'batting' else 'pitchers'}",
        describe_seasons(seasons),
    )
    notation = "precise" if role == "batting" else "decimal"
    unit = "PA" if role == "batting" else "IP"
    player_count = f"{request.lines.height:,} " if len(seasons) == 1 else ""
    return Result(
        frame=rows,
        display_frame=rows if sort else sort_rows(rows, "season:desc", "season"),
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            Column("season", "Year", "integer"),
            Column("method", "Method"),
            Column("level", request.stat.label, notation),
            Column("lower", "Lower", notation),
            Column("upper", "Upper", notation),
            Column("league_rate", "League", notation),
            Column("league_ratio", "Ratio", "probability"),
            Column("runs_below_average", f"Runs below/{FULL_SEASON[role]} {unit}", "tenths"),
        ),
        chart=_choose_chart(request, rows, title),
        notes=(*notes, *dataset.notes),
        method=", ".join(rows["method"].unique(maintain_order=True)),
        population=(
            f"{player_count}{'/'.join(leagues.drop_nulls()) or dataset.source} "
            f"{'batters' if role == 'batting' else 'pitchers'} with {population_min_trials}+ "
            f"{'AB' if CUTOFF_COUNTS[role] == 'ab' else 'outs'}"
        ),
        input_paths=dataset.paths + prior_paths,
    )
