"""The result of `replacement`."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from truetalent.data.population import describe_leagues
from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.canvas import Chart
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.charts.replacement_charts import draw_level_history, draw_mixture
from truetalent.presentation.charts.style import StatStyle
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import build_estimate_columns
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.roles import PLAYER_NOUNS
from truetalent.value.replacement.level_request import FULL_SEASON, LevelRequest


def _describe_components(rows: pl.DataFrame, component_count: int) -> Iterator[str]:
    for row in rows.filter(method="mixture").iter_rows(named=True):
        components = (
            "{:.3f} ({:.3f}, {:.0%})".format(
                *(row[f"component_{index}_{name}"] for name in ("mean", "variance", "weight"))
            )
            for index in range(1, component_count + 1)
        )
        yield f"Mixture components, log10 mean (variance, weight): {', '.join(components)}."


def _choose_chart(request: LevelRequest, rows: pl.DataFrame, title: str) -> Chart:
    subtitle = f"By each definition, with {describe_interval(request.interval)}."
    stat = StatStyle.from_stat(request.stat)
    if rows["season"].n_unique() > 1:
        return partial(draw_level_history, rows=rows, stat=stat, title=title, subtitle=subtitle)
    if "masses" in rows and rows.filter(method="mixture")["masses"].count():
        return partial(draw_mixture, rows=rows, stat=stat, title=title)
    panel = IntervalPanel(
        rows.select("lower", "upper", label="method", estimate="level"), stat.label, stat.notation
    )
    return partial(
        draw_ranked_intervals,
        panels=[panel],
        title=title,
        subtitle=subtitle,
        estimate_label="Replacement level",
    )


def present_levels(
    request: LevelRequest, levels: pl.DataFrame, notes: Sequence[str], sort: str | None
) -> Result:
    """Return the replacement `levels` of `request`."""
    role, seasons = request.role, request.population.seasons
    levels = sort_rows(levels, sort, "season")
    rows, is_one_season = levels.drop("bins", "masses", strict=False), len(seasons) == 1
    title = join_title(f"Replacement level of {PLAYER_NOUNS[role]}", describe_seasons(seasons))
    notation, unit, cutoff = (
        ("precise", "PA", "AB") if role == "batting" else ("decimal", "IP", "outs")
    )
    count = f"{request.lines.height:,} " if is_one_season else ""
    source = describe_leagues(request.stints) or request.dataset.source
    return Result(
        frame=rows,
        sort=sort,
        display_frame=rows if sort else sort_rows(rows, "season:desc", "season"),
        title=f"{title} ({describe_interval(request.interval)})",
        columns=(
            Column("season", "Year", "integer"),
            Column("method", "Method"),
            Column("level", request.stat.label, notation),
            *build_estimate_columns(notation)[2:],
            Column("league_rate", "League", notation),
            Column("league_ratio", "Ratio", "probability"),
            Column("runs_below_average", f"Runs below/{FULL_SEASON[role]} {unit}", "tenths"),
        ),
        chart=_choose_chart(request, levels, title),
        notes=(
            *(_describe_components(rows, request.component_count) if is_one_season else ()),
            *notes,
        ),
        method=", ".join(rows["method"].unique(maintain_order=True)),
        population=f"{count}{source} {PLAYER_NOUNS[role]} with {request.min_trials}+ {cutoff}",
    )
