"""The result of `teams`."""

from functools import partial
from typing import Any

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.population import describe_leagues
from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.interval_charts import IntervalPanel, draw_ranked_intervals
from truetalent.presentation.notations import describe_sort_column
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    build_estimate_columns,
    build_row_label,
    build_season_column,
)
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column, format_value
from truetalent.talent.posterior import ESTIMATE_COLUMNS
from truetalent.talent.teams import TEAM_SPREAD_COLUMNS

_LUCK_NOTES = {
    "win_luck": "W luck: wins above the Pythagorean expectation.",
    "run_luck": "R luck: runs scored above Base Runs.",
}


def _describe_spread(rows: pl.DataFrame) -> list[str]:
    if rows["season"].n_unique() > 1 or not rows["sd_talent"].count():
        return []
    row = rows.drop_nulls("sd_talent").row(0, named=True)
    values = [format_value(row[name], "precise") for name in TEAM_SPREAD_COLUMNS[:-1]]
    notes = [
        "SD of winning percentage: observed {}, luck {}, talent {} ({} to {}).".format(*values)
    ]
    if row["prior_games"] is None:
        notes.append("No detectable spread of talent: luck explains the standings.")
    if row["sd_luck_home_corrected"] is not None:
        multiplier = rows["home_multiplier"].drop_nulls().to_numpy().mean()
        notes.append(
            f"Home field multiplies the odds by {multiplier:.3f} on average, which makes "
            f"the SD of luck {format_value(row['sd_luck_home_corrected'], 'precise')}."
        )
    return notes


def present_teams(
    dataset: Dataset, rows: pl.DataFrame, shown: pl.DataFrame, sort: str | None, interval: float
) -> Result:
    """Return the `shown` teams among all the `rows`."""
    seasons, has_estimates = rows["season"].unique().to_list(), rows["estimate"].count() > 0
    shown = sort_rows(shown, sort, "estimate" if has_estimates else "run_luck")
    title, label = (
        join_title("Team talent and luck", describe_seasons(seasons)),
        build_row_label(seasons),
    )
    luck = [
        Column("win_luck", "Wins above what runs imply", "tenths"),
        Column("run_luck", "Runs above Base Runs", "integer"),
    ]
    bars = describe_sort_column(shown, sort, luck, ESTIMATE_COLUMNS) or next(
        (c for c in luck if shown[c.name].count()), None
    )
    method = ", ".join(rows["method"].drop_nulls().unique().sort())
    if has_estimates:
        panel = IntervalPanel(
            shown.drop_nulls("estimate").with_columns(label), "Winning percentage", "average", 0.5
        )
        texts: dict[str, Any] = {
            "subtitle": f"Estimates with {describe_interval(interval)}, {method} method."
        }
    else:
        points = shown.select(
            label, observed="runs", **dict.fromkeys(ESTIMATE_COLUMNS[1:], "expected_runs")
        )
        panel = IntervalPanel(points, "Runs", "integer")
        texts = {"subtitle": "Runs scored against Base Runs.", "estimate_label": "Expected"}
    return Result(
        frame=shown,
        sort=sort,
        title=f"{title} ({join_title(describe_interval(interval), method and f'{method} method')})",
        columns=(
            *(Column("name", "Team"), build_season_column(seasons)),
            *(Column("wins", "W", "integer"), Column("losses", "L", "integer")),
            *build_estimate_columns("average", "Pct"),
            Column("runs", "R", "integer", is_shown=not has_estimates),
            Column("expected_runs", "Expected", "integer", is_shown=not has_estimates),
            Column("win_luck", "W luck", "tenths"),
            Column("run_luck", "R luck", "integer"),
            Column("home_multiplier", "Home", "decimal", is_optional=True),
            Column("neutral_odds", "Odds", "decimal", is_optional=True),
        ),
        chart=partial(draw_ranked_intervals, panels=[panel], title=title, bars=bars, **texts),
        notes=(
            *_describe_spread(rows),
            *(text for name, text in _LUCK_NOTES.items() if rows[name].count()),
        ),
        method=method or None,
        population=f"{rows.height:,} team-seasons of {describe_leagues(rows) or dataset.source}",
        default_top=30,
    ).add_sources(dataset)
