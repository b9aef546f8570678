"""The result of `spread`."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.talent_charts import draw_spread_history, draw_stabilization
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    STAT_COLUMN,
    add_stat_labels,
    build_season_column,
)
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.support import describe_definition
from truetalent.talent.fit import TalentFit
from truetalent.talent.prior import Prior
from truetalent.talent.spread import MEAN_COLUMNS, SPREAD_COLUMNS


def _describe_spread(rows: pl.DataFrame) -> Iterator[str]:
    yield "Trials: the number to regress by, at which talent and luck count equally."
    if undetected := ", ".join(
        dict.fromkeys(rows.filter(pl.col("prior_trials").is_null())["label"])
    ):
        yield f"No detectable spread of talent in {undetected}: luck explains it all."
    if rows.height == 1 and "mean_solved" in rows.columns:
        means = (f"{target} {rows[name][0]:.5f}" for target, name in MEAN_COLUMNS.items())
        yield f"Candidate means: {', '.join(means)}."


def present_spread(
    lines: PlayerSeasons, fit: TalentFit, sort: str | None, interval: float
) -> Result:
    """Return the spread of talent that `fit` finds in each population of `lines`."""
    posterior, seasons, stats = fit.predict(lines), lines.population.seasons, fit.stats
    rows = fit.summarize_spread(posterior, interval)
    rows = sort_rows(rows, sort, "season" if len(seasons) > 1 else "prior_trials", ["prior_trials"])
    # An SD needs one more digit than the stat itself.
    display = add_stat_labels(rows, lines.role).with_columns(
        pl.col("_notation").replace({"average": "precise", "integer": "tenths"})
    )
    subject = f" in {stats[0].label}" if len(stats) == 1 else ""
    title = join_title(f"Spread of {lines.role} talent{subject}", describe_seasons(seasons))
    basis = f"{describe_interval(interval)}, {posterior.method} method"
    chart = partial(draw_stabilization, rows=display, title=title)
    if len(seasons) > 1:
        chart = partial(draw_spread_history, rows=display, title=title, subtitle=f"With {basis}.")
    labels = ("SD obs.", "SD luck", "SD talent", "Lower", "Upper")
    return Result(
        frame=rows,
        sort=sort,
        display_frame=display,
        title=f"{title} ({basis})",
        columns=(
            *(build_season_column(seasons), STAT_COLUMN),
            Column("player_count", "Players", "integer", is_optional=True),
            *(Column(*pair, "row") for pair in zip(SPREAD_COLUMNS, labels, strict=True)),
            Column("prior_trials", "Trials", "integer"),
            Column("prior_mean", "Mean", "row"),
        ),
        chart=chart,
        notes=(
            *_describe_spread(display),
            *posterior.notes,
            *describe_definition(lines.frame, *stats),
        ),
        method=posterior.method,
        population=posterior.population,
        prior=fit.prior,
        fits={
            (e.season, e.stat.name): e.prior if isinstance(e.prior, Prior) else None
            for e in posterior.estimates
        },
    ).add_sources(lines.dataset)
