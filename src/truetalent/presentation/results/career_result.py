"""The result of `player`."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import compute_weighted_mean, sum_recorded_rows
from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.canvas import Chart
from truetalent.presentation.charts.career_charts import draw_career
from truetalent.presentation.charts.style import StatStyle
from truetalent.presentation.display_names import build_display_name
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    LUCK_COLUMNS,
    add_stat_labels,
    build_count_column,
    build_estimate_columns,
    build_rate_column,
)
from truetalent.presentation.text_table import Column
from truetalent.roles import PLAYING_TIME
from truetalent.stats.registry import STATS
from truetalent.talent.posterior import Posterior
from truetalent.value.player_career import RoleCareer

# Role -> the count and the rate beside playing time.
_SUMMARIES = {"batting": ("hr", "avg"), "pitching": ("so", "era")}


def _format_career(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Return the rows with a `label`, and a career line before the projection."""
    seasons, time = rows.filter(is_projection=False), pl.col(PLAYING_TIME[role])
    count, rate = _SUMMARIES[role]
    total = seasons.select(
        *(
            sum_recorded_rows(column)
            for column in (time, *map(pl.col, (count, "war", "talent_war")))
        ),
        *(compute_weighted_mean(pl.col(name), time) for name in ("observed", "estimate")),
        compute_weighted_mean(pl.col(rate), pl.col("ab") if rate == "avg" else time),
        label=pl.lit("Career"),
    )
    year = pl.col("season").cast(pl.String).alias("label")
    projection = rows.filter("is_projection").with_columns(year, team=pl.lit("proj."))
    parts = (seasons.with_columns(year), total.head(seasons.height - 1), projection)
    return pl.concat(parts, how="diagonal_relaxed")


def _build_details(
    career: RoleCareer, frame: pl.DataFrame, chart: Chart
) -> Iterator[tuple[str, Result]]:
    stat, role = career.stat, career.stat.role
    rows, (count, rate) = frame.filter(role=role), _SUMMARIES[role]
    build_table = partial(Result, title="", chart=chart, default_top=frame.height + 20)
    rates = (STATS[role][name] for name in (rate, "babip") if name != stat.name)
    columns: tuple[Column, ...] = (
        *(
            Column("label", role.capitalize()),
            Column("age", "Age", "integer"),
            Column("team", "Team"),
        ),
        *(build_count_column(PLAYING_TIME[role]), build_count_column(count, is_optional=True)),
        *(build_rate_column(other, is_optional=True) for other in rates),
        *build_estimate_columns(stat.notation, stat.label),
        *(Column("war", "WAR", "tenths"), Column("talent_war", "tWAR", "tenths")),
    )
    yield (
        f"{role}_career",
        build_table(frame=rows, display_frame=_format_career(rows, role), columns=columns),
    )
    if (ranks := career.ranks) is not None:
        heading = f"{describe_seasons(ranks['season'].to_list())} {role}".strip()
        columns = (
            Column("label", heading),
            *LUCK_COLUMNS,
            Column("percentile", "Percentile", "integer"),
        )
        yield (
            f"{role}_latest",
            build_table(frame=ranks, display_frame=add_stat_labels(ranks, role), columns=columns),
        )


def present_career(
    dataset: Dataset,
    frame: pl.DataFrame,
    careers: Sequence[RoleCareer],
    interval: float,
    *,
    look_ahead: bool,
) -> Result:
    """Return a player's rows `frame`, with one or two tables for each of his `careers`."""
    played = frame.filter(is_projection=False)
    name, player_id = (
        careers[0]
        .rows.filter(is_projection=False)
        .select(build_display_name(), "player_id")
        .row(-1)
    )
    basis = "Estimates use the whole career" if look_ahead else "No estimate uses a later season"
    chart = partial(
        draw_career,
        rows=frame,
        stats=[StatStyle.from_stat(career.stat) for career in careers],
        averages=[career.averages for career in careers],
        title=f"{name}: observed and true talent",
        subtitle=f"{basis}. Bands are {describe_interval(interval)}.",
    )
    legend = {
        f"{describe_interval(interval)}. Luck is observed minus talent.": True,
        "tWAR is WAR without luck.": frame["talent_war"].count() > 0,
        "WAR is for both roles together.": len(careers) > 1,
        "The projection is for the rest of the season.": dataset.season_in_progress is not None,
    }
    latest = Posterior(
        tuple(e for career in careers if career.latest for e in career.latest.estimates)
    )
    return Result(
        frame=frame,
        title=join_title(
            f"{name} ({player_id})",
            min(careers[0].rows["position"].drop_nulls().mode(), default=None),
            describe_seasons(played["season"].to_list()),
        ),
        columns=(),
        chart=chart,
        details=dict(item for career in careers for item in _build_details(career, frame, chart)),
        notes=(
            " ".join(filter(legend.get, legend)),
            *(note for career in careers for note in career.notes),
            *latest.list_notes(),
        ),
        method=latest.method,
        population=latest.estimates[0].prior.population if latest.estimates else None,
    ).add_sources(dataset.select_player_notes(player_id))
