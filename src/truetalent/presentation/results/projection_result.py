"""The results of `project`."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.population import describe_leagues
from truetalent.data.season_progress import measure_progress
from truetalent.options import describe_interval, describe_seasons, join_title, pluralize
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.charts.projection_charts import draw_ageing_curves
from truetalent.presentation.notations import describe_sort_column
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    PLAYER_COLUMN,
    build_count_column,
    build_rate_column,
    build_row_label,
    build_season_column,
)
from truetalent.presentation.sorting import list_lower_is_better, sort_rows
from truetalent.presentation.text_table import Column
from truetalent.projection.ageing import AGEING_EVENTS, REFERENCE_AGE
from truetalent.projection.intervals import INTERVAL_COUNTS
from truetalent.projection.projected_lines import Projection
from truetalent.roles import PLAYER_NOUNS, PLAYING_TIME
from truetalent.stats.columns import build_average
from truetalent.stats.registry import STATS, Stat
from truetalent.stats.support import StatOption, resolve_stats
from truetalent.talent.multi_season.history import MULTI_SEASON
from truetalent.value.projected_rows import ProjectedRows

_SHOWN_STATS = {"batting": ("avg",), "pitching": ("era", "whip")}
_EVENT_LABELS = {
    "so": "Strikeouts", "bb": "Walks", "hbp": "Hit batters", "single": "Singles",
    "double": "Doubles", "triple": "Triples", "hit": "Hits in play", "hr": "Home runs",
}  # fmt: skip


def describe_fallbacks(projections: Sequence[Projection]) -> list[str]:
    """Return a note on the seasons that Marcel projected in place of the default method."""
    fallbacks = [item for item in projections if item.fallback_reason is not None]
    if not fallbacks:
        return []
    seasons = describe_seasons([item.season for item in fallbacks])
    return [
        f"Marcel replaces the multi-season method{seasons and ' in ' + seasons}: "
        f"{fallbacks[-1].fallback_reason}."
    ]


def _describe_projections(dataset: Dataset, projections: Sequence[Projection]) -> Iterator[str]:
    yield "A rate's interval is for what will be observed in the playing time shown."
    if not projections[0].is_time_fixed.all():
        yield "The intervals of counts and WAR include the uncertainty of playing time."
    if projections[0].playing_time is None and projections[-1].forecast.method == MULTI_SEASON:
        yield "Playing time is an average that includes the chance of not playing."
    yield from describe_basis(dataset, projections)


def describe_basis(dataset: Dataset, projections: Sequence[Projection]) -> Iterator[str]:
    """Yield the notes on a season in progress, Marcel's fallback and the user's files."""
    season = dataset.season_in_progress
    if season is not None and any(projection.season == season for projection in projections):
        yield (
            f"{season} covers the remaining {1 - measure_progress(dataset, season):.0%} of the "
            "season, judged from the update's playing time."
        )
    yield from describe_fallbacks(projections)
    yield from (note for projection in projections for note in projection.notes)


def _list_columns(stats: Sequence[Stat], seasons: Collection[int | None]) -> tuple[Column, ...]:
    stat, role = stats[0], stats[0].role
    others = (STATS[role][name] for name in _SHOWN_STATS[role])
    return (
        *(
            PLAYER_COLUMN,
            build_season_column(seasons),
            Column("age", "Age", "integer", is_optional=True),
        ),
        build_count_column(PLAYING_TIME[role]),
        *(build_count_column(name, is_optional=True) for name in INTERVAL_COUNTS[role]),
        *(build_rate_column(other, is_optional=True) for other in others if other not in stats),
        *map(build_rate_column, (*stats[1:], stat)),
        Column(f"{stat.name}_lower", "Lower", stat.notation),
        Column(f"{stat.name}_upper", "Upper", stat.notation),
        Column("war", "WAR", "tenths"),
    )


def present_projections(
    dataset: Dataset, projected: ProjectedRows, stat: StatOption, sort: str | None, interval: float
) -> Result:
    """Return projected rows, sorted by the first `stat` if any is given, else by WAR."""
    rows, projections = projected
    role, seasons = projections[0].role, {projection.season for projection in projections}
    # The rows of inactive players have no rates.
    has_time = rows[PLAYING_TIME[role]].sum() > 0
    stats = resolve_stats(dataset, rows if has_time else projections[0].lines, role, stat)
    default_sort = "war" if not stat and rows["war"].count() else stats[0].name
    rows = sort_rows(rows, sort, default_sort, list_lower_is_better(role))
    methods = ", ".join(dict.fromkeys(projection.forecast.method for projection in projections))
    basis = f"{describe_interval(interval)}, {methods} method"
    columns = _list_columns(stats, seasons)
    bars = describe_sort_column(rows, sort or default_sort, columns, [stats[0].name])
    panels = [
        IntervalPanel(
            rows.select(
                build_row_label(seasons),
                estimate=s.name,
                lower=f"{s.name}_lower",
                upper=f"{s.name}_upper",
                **({bars.name: bars.name} if bars else {}),
            ),
            s.label,
            s.notation,
            projections[0].lines.select(build_average(s)).item() if len(projections) == 1 else None,
        )
        for s in stats
    ]
    order = sort or ("WAR" if default_sort == "war" else stats[0].label)
    fitted = pl.concat(projection.lines.select("player_id", "league") for projection in projections)
    count, leagues = (
        fitted["player_id"].n_unique(),
        describe_leagues(fitted) if dataset.is_builtin else "",
    )
    noun = f"{leagues} {pluralize(PLAYER_NOUNS[role].removesuffix('s'), count)}".strip()
    return Result(
        frame=rows,
        title=f"{join_title(f'Projected {role}', describe_seasons(seasons))} ({basis})",
        sort=sort,
        columns=columns,
        chart=partial(
            draw_ranked_intervals,
            panels=panels,
            title=join_title(f"Projected {stats[0].label}", describe_seasons(seasons)),
            subtitle=f"{basis}. Sorted by {order}.",
            estimate_label="Projection",
            bars=bars,
        ),
        notes=tuple(_describe_projections(dataset, projections)),
        method=methods,
        population=f"{count:,} {noun} of the three seasons before",
    )


def present_ageing(curves: pl.DataFrame, role: str, last_season: int) -> Result:
    """Return the role's ageing `curves`."""
    labels = {name: _EVENT_LABELS[name] for name in AGEING_EVENTS[role]}
    title = f"Ageing curves of {PLAYER_NOUNS[role]} by event, through {last_season}"
    note = f"Each rate is relative to the league and to the same player at age {REFERENCE_AGE}."
    return Result(
        frame=curves,
        title=title,
        columns=(
            Column("age", "Age", "integer"),
            *(Column(*pair, "probability") for pair in labels.items()),
        ),
        chart=partial(draw_ageing_curves, curves=curves, labels=labels, title=title, subtitle=note),
        notes=(note,),
        method=MULTI_SEASON,
    )
