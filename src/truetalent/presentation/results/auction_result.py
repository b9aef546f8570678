"""The result of `auction`."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import EXTERNAL_IDENTIFIERS
from truetalent.options import describe_interval, describe_seasons, join_title, pluralize
from truetalent.presentation.charts.auction_charts import draw_prices
from truetalent.presentation.draft_sheet import write_draft_sheet
from truetalent.presentation.result import Result
from truetalent.presentation.results.projection_result import describe_basis
from truetalent.presentation.results.shared_columns import PLAYER_COLUMN
from truetalent.presentation.sorting import sort_rows
from truetalent.presentation.text_table import Column
from truetalent.projection.projected_lines import Projection
from truetalent.value.auction.auction_rows import TIME_COLUMNS
from truetalent.value.auction.eligibility import OUTFIELD, match_slot
from truetalent.value.auction.league_rules import PITCHER_SLOTS, FantasyLeague

_PRICE_COLUMNS = (
    PLAYER_COLUMN,
    Column("team", "Team"),
    Column("position", "Pos"),
    Column("dollars", "$", "integer"),
    Column("dollars_lower", "Low", "integer"),
    Column("dollars_upper", "High", "integer"),
)
# The slots that group players in the chart and the draft sheet.
_GROUPS = ("C", "1B", "2B", "3B", "SS", "OF", "SP", "RP")


def _list_projected_columns(league: FantasyLeague, role: str) -> Iterator[Column]:
    if league.is_points:
        yield Column("points", "Points", "integer")
    yield Column(TIME_COLUMNS[role], TIME_COLUMNS[role].upper(), "integer")
    for category in league.list_categories(role):
        notation = category.stat.notation if category.stat else "integer"
        if category.label != TIME_COLUMNS[role].upper():
            yield Column(league.get_column_name(category), category.label, notation)


def _list_dollar_columns(league: FantasyLeague) -> Iterator[Column]:
    for category in league.categories:
        name = league.get_column_name(category)
        label = category.label if name == category.name else f"{category.role[0]}{category.label}"
        yield Column(f"{name}_dollars", label, "integer", is_optional=True)


def _describe_league(league: FantasyLeague) -> Iterator[str]:
    slots = {name: count for counts in league.slots.values() for name, count in counts.items()}
    total = league.team_count * league.budget
    yield (
        f"{league.team_count} {pluralize('team', league.team_count)} with "
        f"{', '.join(f'{name} {count // league.team_count}' for name, count in slots.items())}: "
        f"{sum(slots.values()):,} drafted players cost ${total:,.0f}, "
        f"{league.dollars['batting'] / total:.0%} of it for hitters. The others are at $0 or less."
    )
    if league.is_points:
        terms = (f"{c.role} {c.label} {c.weight:g}" for c in league.categories)
        yield f"Points: {', '.join(terms)}."
    for role in league.slots:
        if not league.list_categories(role):
            yield f"The league scores no {role}, so those slots are filled by playing time."
    yield "A category's dollars are relative to the average drafted player."
    yield "Low and High bound what his season may earn, injuries included."


def present_auction(
    dataset: Dataset,
    rows: pl.DataFrame,
    projections: Sequence[Projection],
    league: FantasyLeague,
    sort: str | None,
    interval: float,
) -> Result:
    """Return priced `rows`, by default the most expensive first."""
    merged = {name: "OF" for name in OUTFIELD if name not in league.slots.get("batting", ())}
    labels = pl.col("positions").list.eval(pl.element().replace(merged))
    rows = rows.with_columns(position=labels.list.unique(maintain_order=True).list.join("/"))
    groups = {slot: rows.filter(match_slot(slot))["player_id"].to_list() for slot in _GROUPS}
    is_fielder = pl.any_horizontal(match_slot(s) for s in _GROUPS if s not in PITCHER_SLOTS)
    groups["UTIL"] = rows.filter(match_slot("UTIL") & ~is_fielder)["player_id"].to_list()
    dollars = list(_list_dollar_columns(league))
    projected = {role: list(_list_projected_columns(league, role)) for role in league.slots}
    frame = rows.select(
        *("player_id", "name", "team", "position", "dollars"),
        *(column.name for column in dollars),
        *("position_dollars", "dollars_lower", "dollars_upper", "slot", "role", "season", "age"),
        *dict.fromkeys(column.name for columns in projected.values() for column in columns),
        *EXTERNAL_IDENTIFIERS,
    )
    ascending = [c.name for c in league.categories if c.stat and not c.stat.higher_is_better]
    frame = sort_rows(frame, sort, "dollars", ascending)
    title = join_title("Auction values", describe_seasons([projections[0].season]))
    methods = ", ".join(dict.fromkeys(item.forecast.method for item in projections))
    basis = f"{describe_interval(interval)}, {methods} method"
    return Result(
        frame=frame,
        title=f"{title} ({basis})",
        columns=(*_PRICE_COLUMNS, Column("points", "Points", "integer"), *dollars),
        chart=partial(draw_prices, rows=frame, groups=groups, title=title, basis=basis),
        workbook=partial(
            write_draft_sheet, common=_PRICE_COLUMNS, by_role=projected, groups=groups
        ),
        notes=(
            *_describe_league(league),
            *describe_basis(dataset, projections),
        ),
        sort=sort,
        method=methods,
        population="players of the three seasons before",
    )
