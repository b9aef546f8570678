"""`player`: how good is he, and how sure are we?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
    parse_seasons,
)
from truetalent.api.common.players import identify_player, list_player_roles, select_career
from truetalent.api.common.result import Result
from truetalent.api.common.selection import load_history, resolve_seasons
from truetalent.api.estimation.fits import describe_fallbacks, describe_methods
from truetalent.api.estimation.tables import LUCK_COLUMNS, describe_stats
from truetalent.api.player_career import Career, build_career
from truetalent.api.valuation.frame import WarOptions, add_talent_war, value_seasons
from truetalent.output.charts.player import draw_career
from truetalent.output.charts.style import Chart
from truetalent.output.table import ESTIMATE_COLUMNS, Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.environment import compute_weighted_mean
from truetalent.stats.registry import ROLES, Stat
from truetalent.threads import start_concurrently

_WAR_COLUMNS = ("war", "talent_war", "talent_war_lower", "talent_war_upper")
_LINE_COLUMNS = {
    "batting": (
        Column("pa", "PA", "integer"),
        Column("hr", "HR", "integer", is_optional=True),
        Column("avg", "AVG", "average", is_optional=True),
    ),
    "pitching": (
        Column("outs", "IP", "innings"),
        Column("so", "SO", "integer", is_optional=True),
        Column("era", "ERA", "decimal", is_optional=True),
    ),
}
_BABIP = Column("babip", "BABIP", "average", is_optional=True)
# `project` covers players of this many seasons before.
_ACTIVE_SEASON_COUNT = 3


def _list_seasons(
    dataset: Dataset, player_id: str, role: str, season: SeasonOption
) -> tuple[list[int | None], int | None]:
    """Return his seasons, up to a single `season` or within a range, and the one to project."""
    career: list[int | None] = select_career(dataset, player_id, role)["season"].to_list()
    latest = resolve_seasons(dataset, role, None)[0]
    if season is not None:
        years = parse_seasons(season)
        first, latest = years[0] if len(years) > 1 else 0, min(years[-1], latest or 0)
        career = [year for year in career if year is not None and first <= year <= years[-1]]
    if latest is None or latest - (career[-1] or 0) >= _ACTIVE_SEASON_COUNT:
        return career, None
    return career, latest + (latest != dataset.season_in_progress)


def _add_war(rows: pl.DataFrame, value: pl.DataFrame) -> pl.DataFrame:
    """Put each season's WAR in both roles on its first row, so that the column sums."""
    keys = ["season", "is_projection"]
    projected = rows.filter("is_projection").drop_nulls("war").group_by(keys).agg(pl.sum("war"))
    played = value.select("season", *_WAR_COLUMNS, is_projection=False)
    totals = pl.concat([played, projected], how="diagonal")
    return (
        rows.drop("war")
        .join(totals, on=keys, how="left", nulls_equal=True, maintain_order="left")
        .with_columns(pl.when(pl.struct(keys).is_first_distinct()).then(pl.col(*_WAR_COLUMNS)))
    )


def _format_career(rows: pl.DataFrame, stat: Stat) -> pl.DataFrame:
    """Return the rows with a `label`, and a career line before the projection."""
    seasons, time = rows.filter(~pl.col("is_projection")), pl.col(PLAYING_TIME[stat.role])
    counts, rate = (
        [column.name for column in _LINE_COLUMNS[stat.role][:2]],
        _LINE_COLUMNS[stat.role][2].name,
    )
    total = seasons.select(
        *(
            pl.when(pl.col(name).count() > 0).then(pl.sum(name))
            for name in (*counts, *_WAR_COLUMNS[:2])
        ),
        *(compute_weighted_mean(pl.col(name), time) for name in ("observed", "estimate")),
        compute_weighted_mean(pl.col(rate), pl.col("ab") if rate == "avg" else time),
        label=pl.lit("Career"),
    )
    projection = rows.filter("is_projection").with_columns(team=pl.lit("proj."))
    year = pl.col("season").cast(pl.String).alias("label")
    parts = (
        seasons.with_columns(year),
        *[total] * (seasons.height > 1),
        projection.with_columns(year),
    )
    return pl.concat(parts, how="diagonal_relaxed")


def _build_details(
    career: Career, frame: pl.DataFrame, interval: float, chart: Chart
) -> Iterator[tuple[str, Result]]:
    stat, role = career.stat, career.stat.role
    rows, labels = frame.filter(role=role), (stat.label, "Talent", "Lower", "Upper")
    build_table = partial(Result, title="", chart=chart, default_top=frame.height + 20)
    columns: tuple[Column, ...] = (
        Column("label", role.capitalize()),
        Column("age", "Age", "integer"),
        Column("team", "Team"),
        *(column for column in (*_LINE_COLUMNS[role], _BABIP) if column.name != stat.name),
        *map(partial(Column, notation=stat.notation), ESTIMATE_COLUMNS, labels, strict=True),
        Column("war", "WAR", "tenths"),
        Column("talent_war", "tWAR", "tenths"),
    )
    yield (
        f"{role}_career",
        build_table(frame=rows, display_frame=_format_career(rows, stat), columns=columns),
    )
    if career.fits:
        ranks = career.rank_stats(interval)
        heading = f"{describe_seasons([career.fits[0].season])} {role}".strip()
        columns = (
            Column("label", heading),
            *LUCK_COLUMNS,
            Column("percentile", "Percentile", "integer"),
        )
        yield (
            f"{role}_latest",
            build_table(
                frame=ranks, display_frame=ranks.with_columns(describe_stats(role)), columns=columns
            ),
        )


def get_player_summary(
    name: str,
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return a player's career, talent, luck, WAR and projection, as known after `season`.

    The rows are his seasons in each role, then the projection. `details` has each role's career
    and its last season's stats, with league percentiles.
    """
    check_interval(interval)
    dataset = load_history(data, role, update, column, encoding)
    player_id = identify_player(dataset, name, season)
    spans = {
        own_role: _list_seasons(dataset, player_id, own_role, season)
        for own_role in list_player_roles(dataset, player_id, role, stat, season)
    }
    seasons = {year for years, _ in spans.values() for year in years}
    valued_roles = tuple(r for r in ROLES if player_id in dataset.get_table(r)["player_id"])
    options = WarOptions(valued_roles, interval=interval)
    pending = start_concurrently(partial(value_seasons, dataset, seasons, options))
    careers = [
        build_career(dataset, player_id, own_role, stat, *span, interval)
        for own_role, span in spans.items()
    ]
    valuation = pending.result()
    value = add_talent_war(replace(valuation, rows=valuation.rows.filter(player_id=player_id)))
    frame = _add_war(pl.concat((career.rows for career in careers), how="diagonal_relaxed"), value)
    identity = careers[0].rows.filter(~pl.col("is_projection")).row(-1, named=True)
    chart = partial(
        draw_career,
        rows=frame,
        title=f"{identity['name']}: observed and true talent",
        subtitle=f"No estimate uses a later season. Bands are {describe_interval(interval)}.",
    )
    legend = f"{describe_interval(interval)}. Luck is observed minus talent."
    legend += " tWAR is WAR without luck." * (frame["talent_war"].count() > 0)
    legend += " WAR is for both roles together." * (len(careers) > 1)
    legend += " The projection is for the rest of the season." * (
        dataset.season_in_progress is not None
    )
    fits = [fit for career in careers for fit in career.fits]
    return Result(
        frame=frame,
        title=join_title(
            f"{identity['name']} ({player_id})",
            min(careers[0].rows["position"].drop_nulls().mode(), default=None),
            describe_seasons(seasons),
        ),
        columns=(),
        chart=chart,
        details=dict(
            detail
            for career in careers
            for detail in _build_details(career, frame, interval, chart)
        ),
        notes=(
            legend,
            *(note for career in careers for note in career.notes),
            *describe_fallbacks(fits),
            *dataset.notes,
        ),
        method=describe_methods(fits),
        population=fits[0].description if fits else None,
        input_paths=dataset.paths,
    )
