"""`spread`: how much of a stat is talent, and after how many trials can it be trusted?"""

from dataclasses import asdict
from functools import partial
from typing import Any

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.common.prior_files import write_prior
from truetalent.api.common.request import load_selection
from truetalent.api.common.result import Result
from truetalent.api.common.rows import sort_rows
from truetalent.api.common.selection import select_role
from truetalent.api.common.support import describe_definition, list_supported_stats, resolve_stat
from truetalent.api.estimation.fits import (
    SeasonFit,
    describe_methods,
    describe_populations,
    fit_seasons,
)
from truetalent.api.estimation.options import parse_estimator_options
from truetalent.api.estimation.tables import describe_stats
from truetalent.api.talent import get_single_prior
from truetalent.output.charts.talent import draw_spread_history, draw_stabilization
from truetalent.output.files import OutputPath
from truetalent.output.table import Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.stats.columns import build_column
from truetalent.stats.registry import get_inputs
from truetalent.talent.birnbaum import BirnbaumPrior
from truetalent.talent.prior import describe_spread
from truetalent.talent.registry import REGRESSION_TARGETS

_DEVIATIONS = ("sd_observed", "sd_luck", "sd_talent", "lower", "upper")


def _rescale_spread(fit: SeasonFit, values: dict[str, Any]) -> dict[str, Any]:
    """Convert the base stat's spread to the stat's, for a player with the mean playing time."""
    inputs = fit.lines.select(pl.col(get_inputs(fit.stat.formula)).mean())
    points = inputs.join(pl.DataFrame({"_value": [0.0, 1.0]}), how="cross")
    intercept, end = (
        points.with_columns(pl.col("_value").alias(str(fit.stat.base)))
        .select(build_column(fit.stat.formula))
        .to_series()
    )
    slope = end - intercept
    means = [name for name in values if name == "prior_mean" or name.startswith("mean_")]
    return (
        values
        | {name: slope * values[name] for name in _DEVIATIONS}
        | {name: intercept + slope * values[name] for name in means}
    )


def _describe_fit(fit: SeasonFit, interval: float) -> dict[str, Any]:
    members = fit.population.members
    if fit.prior is None:
        # The law of total variance, over the players' posteriors.
        has_trials = fit.observations.sample.trials > 0
        means, variances = fit.posterior.mean[has_trials], fit.posterior.variance[has_trials]
        spread = members.sample.describe_spread(
            float(means.var() + variances.mean()), float(means.mean()), interval
        )
    else:
        spread = describe_spread(fit.prior, members, interval)
    values = asdict(spread)
    if fit.prior is not None and isinstance(fit.prior.model, BirnbaumPrior):
        names = (f"mean_{target.replace('-', '_')}" for target in REGRESSION_TARGETS)
        values |= zip(names, fit.prior.model.candidate_means, strict=True)
    return {
        "season": fit.season,
        "stat": fit.stat.name,
        "method": fit.method,
        "player_count": len(members.sample.values),
        **(values if fit.stat.base is None else _rescale_spread(fit, values)),
    }


def _describe_results(rows: pl.DataFrame) -> list[str]:
    notes = ["Trials: the number to regress by, at which talent and luck count equally."]
    if (
        undetected := rows.filter(pl.col("prior_trials").is_null())["label"]
        .unique(maintain_order=True)
        .to_list()
    ):
        notes.append(
            f"No detectable spread of talent in {', '.join(undetected)}: luck explains it all."
        )
    if rows.height == 1 and "mean_solved" in rows.columns:
        means = (
            f"{target} {rows['mean_' + target.replace('-', '_')][0]:.5f}"
            for target in REGRESSION_TARGETS
        )
        notes.append(f"Candidate means: {', '.join(means)}.")
    return notes


def estimate_spread(
    *,
    stat: str | None = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: str | None = None,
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
    """Estimate the SD of talent in `stat` or, without it, the stabilization table of all stats."""
    check_interval(interval)
    options = parse_estimator_options(
        method,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
        sample_size=sample_size,
        repeats=repeats,
        regress_to=regress_to,
        seed=seed,
        is_single_season=save_prior is not None or method is None,
    )
    dataset, role, seasons = load_selection(data, role, stat, season, None, column, encoding)
    lines = select_role(dataset, role, seasons, league)
    stats = [resolve_stat(dataset, lines, role, stat)]
    if stat is None:
        stats = [
            definition
            for definition in list_supported_stats(lines, role)
            if definition.base is None
        ]
    fits, notes = fit_seasons(dataset, lines, stats, options)
    prior = get_single_prior(fits, save_prior)
    if save_prior is not None and prior is not None:
        write_prior(prior, save_prior, dataset.paths)
    rows = pl.DataFrame(
        [_describe_fit(fit, interval) for fit in fits],
        schema_overrides={"season": pl.Int64, "prior_trials": pl.Float64},
        infer_schema_length=None,
    )
    rows = sort_rows(rows, sort, "season" if len(seasons) > 1 else "prior_trials", ["prior_trials"])
    # An SD needs one more digit than the stat itself.
    display = rows.with_columns(describe_stats(role)).with_columns(
        pl.col("_notation").replace({"average": "precise", "integer": "tenths"})
    )
    title = join_title(
        f"Spread of {role} talent{' in ' + stats[0].label if stat else ''}",
        describe_seasons(seasons),
    )
    basis = f"{describe_interval(interval)}, {describe_methods(fits)} method"
    chart = partial(draw_stabilization, rows=display, title=title)
    if len(seasons) > 1:
        chart = partial(draw_spread_history, rows=display, title=title, subtitle=f"With {basis}.")
    labels = ("SD obs.", "SD luck", "SD talent", "Lower", "Upper")
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({basis})",
        columns=(
            *[Column("season", "Year", "integer")] * (len(seasons) > 1),
            Column("label", "Stat"),
            Column("player_count", "Players", "integer", is_optional=True),
            *map(partial(Column, notation="row"), _DEVIATIONS, labels, strict=True),
            Column("prior_trials", "Trials", "integer"),
            Column("prior_mean", "Mean", "row"),
        ),
        chart=chart,
        notes=(
            *_describe_results(display),
            *notes,
            *describe_definition(lines, *stats),
            *dataset.notes,
        ),
        method=describe_methods(fits),
        population=describe_populations([fit for fit in fits if fit.stat == fits[0].stat]),
        prior=prior,
        fits={(fit.season, fit.stat.name): fit.prior for fit in fits},
        input_paths=dataset.paths,
    )
