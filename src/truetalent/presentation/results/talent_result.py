"""The result of `talent`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.notations import describe_sort_column
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import build_estimate_columns, build_row_label
from truetalent.presentation.results.stats_result import list_line_columns
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.roles import PLAYER_NOUNS, PLAYING_TIME
from truetalent.stats.columns import build_column
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import Stat
from truetalent.stats.support import describe_definition, match_recorded
from truetalent.talent.fit import TalentFit
from truetalent.talent.partial_files import has_unmarked_pitchers
from truetalent.talent.posterior import ESTIMATE_COLUMNS, Posterior
from truetalent.talent.prior import Prior


def _describe_population_risks(
    lines: PlayerSeasons, stat: Stat, *, is_fitted: bool
) -> Iterator[str]:
    """Yield notes on a file whose rows may not be the population that the reader assumes."""
    dataset, frame = lines.dataset, lines.frame
    size = build_column(stat.trials).fill_null(pl.col(PLAYING_TIME[lines.role]))
    trials = frame.select(size.filter(size > 0)).to_numpy()
    is_whole = lines.population.min_trials is None and dataset.season_in_progress is None
    if is_fitted and is_whole and len(trials) >= 20 and trials.min() > 0.2 * np.median(trials):
        yield (
            "No row has few trials, and the players are not recognized. If this is a leaderboard, "
            "its prior flatters everyone: use `save_prior` on the full league and `prior` here."
        )
    if lines.role == "batting" and has_unmarked_pitchers(dataset):
        yield (
            "Pitchers seem to be among these batters. "
            "Add the pitching table or a position column to exclude them."
        )


def _describe_omissions(lines: pl.DataFrame, stat: Stat) -> str:
    count = lines.filter(~match_recorded(lines, stat)).height
    return f"{count:,} rows lack a count that {stat.label} needs and are omitted." if count else ""


def _compute_league_average(posterior: Posterior, stat: Stat) -> float | None:
    """Return the league's `stat`, where there is one population and its events determine it."""
    members, *others = (e.observations for e in posterior.estimates if e.stat == stat)
    if others or stat.base or members.event_values is None:
        return None
    return members.league.evaluate(stat, members.league.rates).item()


def present_talent(
    lines: PlayerSeasons,
    fit: TalentFit,
    posterior: Posterior,
    rows: pl.DataFrame,
    *,
    sort: str | None,
    span: str,
    interval: float,
    park_adjust: bool,
    is_fitted: bool,
) -> Result:
    """Return the estimated `rows` of `lines`, as one table and one panel per stat.

    `is_fitted` says that the prior was fitted to `lines`, and not given. `span` describes the
    seasons that each row combines, if it does.
    """
    seasons, stats = lines.population.seasons, posterior.stats
    parts = {
        stat: sort_rows(part, sort, "estimate", () if stat.higher_is_better else ESTIMATE_COLUMNS)
        for stat in stats
        if (part := rows.filter(stat=stat.name).drop("league_group")).height
    }
    subject = f"{', '.join(stat.label for stat in stats)} talent of {PLAYER_NOUNS[lines.role]}"
    title = join_title(
        subject, describe_seasons(seasons), span, "park-adjusted" if park_adjust else ""
    )
    basis = f"{describe_interval(interval)}, {posterior.method} method"
    panels = [
        IntervalPanel(
            part.with_columns(build_row_label(() if span else seasons)),
            s.label,
            s.notation,
            _compute_league_average(posterior, s),
        )
        for s, part in parts.items()
    ]
    chart = partial(
        draw_ranked_intervals,
        panels=panels,
        title=title,
        subtitle=f"Estimates with {basis}.",
        bars=describe_sort_column(
            rows, sort, build_estimate_columns(stats[0].notation), ESTIMATE_COLUMNS
        ),
    )
    leading = (*list_line_columns(seasons, span), Column("trials", "Trials", "integer"))
    tables = {
        s.name: Result(
            frame=part,
            title=s.label,
            sort=sort,
            columns=(*leading, *build_estimate_columns(s.notation)),
            chart=chart,
        )
        for s, part in parts.items()
    }
    estimates = [estimate for estimate in posterior.estimates if estimate.stat == stats[0]]
    covariates = ", ".join(estimates[0].prior.columns)
    is_neutral = park_adjust and (rows["park_factor"] == 1).all()
    return Result(
        frame=pl.concat(parts.values()),
        sort=sort,
        title=f"{title} ({basis})",
        columns=tables[stats[0].name].columns if len(stats) == 1 else (),
        details={} if len(stats) == 1 else tables,
        chart=chart,
        notes=(
            *(_describe_omissions(lines.frame, stat) for stat in stats),
            "The data has no park factors, so nothing is adjusted." if is_neutral else "",
            covariates and f"The prior varies by {covariates}.",
            *posterior.list_notes(),
            *describe_definition(lines.frame, *stats),
            *_describe_population_risks(lines, stats[0], is_fitted=is_fitted),
        ),
        method=posterior.method,
        population=posterior.population,
        prior=fit.prior,
        fits={e.season: e.prior if isinstance(e.prior, Prior) else None for e in estimates},
    )
