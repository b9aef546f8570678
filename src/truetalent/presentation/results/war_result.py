"""The result of `war`, with notes on what a valuation omitted or substituted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.league_coverage import PARTIAL_FILE
from truetalent.data.lines import MAIN_GROUP
from truetalent.data.population import describe_leagues
from truetalent.data.schema import PLAYER_SEASON
from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.war_charts import draw_war
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    PLAYER_COLUMN,
    TEAM_COLUMN,
    build_row_label,
)
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.value.war.runs import COMPONENTS
from truetalent.value.war.salaries import compute_cost_per_win
from truetalent.value.war.valuation import REQUIREMENTS, TALENT_COLUMNS, Valuation
from truetalent.value.war.wins import RUN_COLUMNS

_RUN_LABELS = ("Bat", "Run", "Fld", "Pos", "Pit", "Repl")


def _describe_absent_components(valuation: Valuation, rows: pl.DataFrame) -> Iterator[str]:
    absent, incomplete = [], []
    for name in (name for role in valuation.stints for name in COMPONENTS[role]):
        label = name.removesuffix("_runs")
        if rows[name].count() == 0:
            absent.append(f"{label} (needs {REQUIREMENTS[name]})")
        elif null_count := rows[name].null_count():
            incomplete.append(f"{label} in {null_count:,}")
    if absent:
        yield f"Absent components: {'; '.join(absent)}."
    if incomplete:
        yield f"Unrecorded and omitted: {', '.join(incomplete)} of {rows.height:,} lines."
    if unestimated := rows["war"].count() - rows["talent_war"].count():
        yield f"{unestimated:,} lines have no talent WAR: a prior needs 2 players."


def _describe_baseline(valuation: Valuation, role: str, rows: pl.DataFrame) -> Iterator[str]:
    options = valuation.options
    stints = valuation.stints[role].join(rows, on=PLAYER_SEASON, how="semi", nulls_equal=True)
    substituted = stints.filter(pl.col("replacement_method") != options.replacement)
    if substituted.height and valuation.has_league:
        groups = substituted.group_by("league_group").agg("season").sort("league_group")
        names = (
            f"{'' if group == MAIN_GROUP else group} {describe_seasons(seasons)}".strip()
            for group, seasons in groups.iter_rows()
        )
        yield (
            f"The standard {role} level is used where the data is too small for the "
            f"{options.replacement} level: {', '.join(names) or 'all rows'}."
        )
    is_fip = role == "pitching" and options.pitching_basis == "fip"
    if is_fip and (stints["fip_constant"].is_null() & (stints["league_ra9"] > 0)).any():
        yield "Where HR, BB or SO are unrecorded, pitching is valued by runs allowed."


def _describe_valuation(valuation: Valuation, rows: pl.DataFrame) -> Iterator[str]:
    """Yield the notes on player-season `rows`."""
    options = valuation.options
    if valuation.has_league:
        basis = "FIP" if options.pitching_basis == "fip" else "runs allowed"
        yield (
            "Components are runs. Talent is WAR less luck, with "
            f"{describe_interval(options.interval)}. Replacement level: {options.replacement}."
        ) + (f" Pitching: {basis}." if "pitching" in valuation.stints else "")
    yield from _describe_absent_components(valuation, rows)
    for role in valuation.stints:
        yield from _describe_baseline(valuation, role, rows)
    if valuation.partial_seasons:
        seasons = describe_seasons(valuation.partial_seasons)
        yield (
            f"The data is not a league{seasons and ' in ' + seasons} ({PARTIAL_FILE}), so runs are "
            "above the file's average and there is no WAR. Give the league's lines as `baseline`."
        )
    if (cost := rows.select(compute_cost_per_win()).item()) is not None:
        seasons = describe_seasons(rows.drop_nulls("salary")["season"].unique().to_list())
        yield (
            f"Salary above the minimum per win{seasons and ' in ' + seasons}, for these players: "
            f'{cost:,.0f}. See `sort="cost_per_win"`.'
        )


def _list_columns(rows: pl.DataFrame, sort: str | None, season_count: int) -> tuple[Column, ...]:
    """Return the displayed columns. A sort by cost shows salaries in place of the components."""
    has_wins, is_career = rows["war"].count() > 0, "first_season" in rows
    components = [
        Column(*pair, "integer" if has_wins else "tenths")
        for pair in zip(RUN_COLUMNS, _RUN_LABELS, strict=True)
    ]
    if (sort or "").lower().startswith(("cost_per_win", "salary")):
        components = [
            Column("salary", "Salary", "money"),
            Column("cost_per_win", "Per win", "money"),
        ]
    return (
        PLAYER_COLUMN,
        Column("first_season", "From", "integer", is_optional=True),
        Column("season", "To" if is_career else "Year", "integer", is_shown=season_count > 1),
        replace(TEAM_COLUMN, is_shown=not is_career),
        *components,
        Column("runs_above_average", "Total", "tenths", is_shown=not has_wins),
        Column("war", "WAR", "tenths"),
        *(
            Column(*pair, "tenths")
            for pair in zip(TALENT_COLUMNS, ("Talent", "Low", "High"), strict=True)
        ),
    )


def present_war(
    valuation: Valuation,
    season_rows: pl.DataFrame,
    rows: pl.DataFrame,
    sort: str | None,
    peak: int | None,
) -> Result:
    """Return the selected `rows`, which are some of `season_rows` or their career totals."""
    reference, options, is_career = valuation.reference, valuation.options, "first_season" in rows
    seasons, keys = valuation.seasons, ["player_id"] if is_career else PLAYER_SEASON
    season_rows = season_rows.join(rows, on=keys, how="semi", nulls_equal=True)
    rows = sort_rows(
        rows, sort, "war" if valuation.has_league else "runs_above_average", ["cost_per_win"]
    )
    subject = "wins above replacement" if valuation.has_league else "runs above the file's average"
    if is_career:
        subject = f"career {subject}" if peak is None else f"{peak}-season peak {subject}"
    title = join_title(subject.capitalize(), describe_seasons(seasons))
    labels = [reference.labels.get(s, s) for s in reference.get_sources(seasons).values()]
    population = join_title(f"the lines of {reference.league.source}", describe_seasons(labels))
    if reference.dataset.is_builtin and not reference.is_external and describe_leagues(rows):
        population = f"{describe_leagues(rows)} players, each league on its own baseline"
    return Result(
        frame=rows,
        sort=sort,
        title=title,
        columns=_list_columns(rows, sort, len(seasons)),
        chart=partial(
            draw_war,
            rows=rows.with_columns(build_row_label([None] if is_career else seasons)),
            title=title,
            interval_label=describe_interval(options.interval),
        ),
        notes=tuple(_describe_valuation(valuation, season_rows)),
        method=options.replacement,
        population=population,
    ).add_sources(*dict.fromkeys([reference.dataset, reference.league]))
