"""One player's career: each season's talent and WAR, his league ranks and his projection."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import LINE_KEYS, join_left
from truetalent.data.player_roles import select_career
from truetalent.data.population import Population
from truetalent.data.row_filter import RowFilter
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS
from truetalent.errors import InsufficientDataError
from truetalent.options import SeasonOption, parse_seasons
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.providers.major_leaguers import Recognition
from truetalent.roles import COUNTS, PLAYING_TIME, ROLES
from truetalent.stats.columns import build_average
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.stats.registry import STATS, Stat
from truetalent.stats.support import StatOption, add_profile_stats, is_supported, resolve_stats
from truetalent.talent.estimators import DefaultEstimator
from truetalent.talent.partial_files import embed_lines
from truetalent.talent.posterior import ESTIMATE_COLUMNS, Posterior
from truetalent.talent.rankings import estimate_percentiles
from truetalent.value.projected_rows import ProjectionOptions, project_rows
from truetalent.value.war.valuation import TALENT_COLUMNS, WarOptions, add_talent_war, value_seasons

_VALUE_COLUMNS = ("war", *TALENT_COLUMNS)


@dataclass(frozen=True)
class RoleCareer:
    """`rows` are his lines in one role, then any projection.

    `latest` has the estimates of his last season's league, and `ranks` his own among them.
    `averages` has the league's `average` by season.
    """

    stat: Stat
    rows: pl.DataFrame
    latest: Posterior | None
    ranks: pl.DataFrame | None
    averages: pl.DataFrame
    notes: tuple[str, ...]


def _list_seasons(
    dataset: Dataset, player_id: str, role: str, season: SeasonOption
) -> tuple[list[int | None], int | None]:
    """Return his seasons, up to a single `season` or within a range, and the one to project."""
    career: list[int | None] = (
        select_career(dataset, player_id, role)["season"].unique(maintain_order=True).to_list()
    )
    latest = dataset.list_seasons(role)[-1]
    if season is not None:
        years = parse_seasons(season)
        first, latest = years[0] if len(years) > 1 else 0, min(years[-1], latest or 0)
        career = [year for year in career if year is not None and first <= year <= years[-1]]
    if latest is None or latest - (career[-1] or 0) >= HISTORY_SEASON_COUNT:
        return career, None
    return career, latest + (latest != dataset.season_in_progress)


def _build_role_career(
    dataset: Dataset,
    player_id: str,
    role: str,
    stat: StatOption,
    season: SeasonOption,
    estimator: DefaultEstimator,
    interval: float,
    recognition: Recognition | None,
) -> RoleCareer:
    seasons, projected_season = _list_seasons(dataset, player_id, role, season)
    lines = build_player_seasons(dataset, Population(role, tuple(seasons)))
    lines, own = embed_lines(lines, recognition)
    # A season's first line is the one that other commands show for him.
    own = own.filter(player_id=player_id).sort(
        "season", "is_default_league", PLAYING_TIME[role], descending=[False, True, True]
    )
    stats = resolve_stats(dataset, own, role, stat)
    fit = estimator.fit(lines.select_peers(own), stats[0])
    posterior = fit.predict(replace(lines, frame=own))
    values = ("trials", *ESTIMATE_COLUMNS, "luck", "method")
    rows = join_left(
        own, posterior.summarize_stat(None, interval).select(*LINE_KEYS, *values), LINE_KEYS
    )
    rows = rows.with_columns(is_projection=False, war=pl.lit(None, pl.Float64))
    notes, name = list(posterior.notes), stats[0].name
    if projected_season is not None:
        try:
            options, row_filter = ProjectionOptions(interval=interval), RowFilter(player=player_id)
            line = project_rows(
                dataset, role, projected_season, options, row_filter, [player_id]
            ).rows
            line = line.with_columns(
                estimate=name, lower=f"{name}_lower", upper=f"{name}_upper", is_projection=True
            )
            rows = pl.concat([rows, line], how="diagonal_relaxed")
        except InsufficientDataError as error:
            notes.append(f"No {role} projection: {error}")
    rows = rows.with_columns(role=pl.lit(role), stat=pl.lit(name)).select(
        *(*IDENTITY_COLUMNS, "role", "is_projection", "age", "position", *COUNTS[role]),
        *(*STATS[role], "stat", *values, *EXTERNAL_IDENTIFIERS, "war"),
    )
    first_lines = own.unique("season", keep="first", maintain_order=True)
    last, latest, ranks = first_lines.tail(1), None, None
    # The career's own fit has already noted that such a season is skipped.
    with suppress(InsufficientDataError):
        if supported := [s for s in add_profile_stats(last, stats) if is_supported(last, s)]:
            latest, ranks = estimate_percentiles(
                estimator, lines.select_peers(last), supported, interval
            )
            ranks = ranks.filter(player_id=player_id).drop("league_group")

    averages = (
        lines.select_peers(first_lines)
        .frame.group_by("season")
        .agg(average=build_average(stats[0]))
    )
    return RoleCareer(stats[0], rows, latest, ranks, averages.sort("season"), tuple(notes))


def build_career(
    dataset: Dataset,
    player_id: str,
    roles: Sequence[str],
    stat: StatOption,
    season: SeasonOption,
    interval: float,
    recognition: Recognition | None,
    *,
    look_ahead: bool,
) -> tuple[pl.DataFrame, list[RoleCareer]]:
    """Return his rows in all `roles`, and each role's career.

    Each season's WAR, in both roles, is on its first row, so that the column sums.
    """
    estimator = DefaultEstimator(look_ahead=look_ahead)
    careers = [
        _build_role_career(dataset, player_id, role, stat, season, estimator, interval, recognition)
        for role in roles
    ]
    rows, keys = (
        pl.concat((c.rows for c in careers), how="diagonal_relaxed"),
        ["season", "is_projection"],
    )
    played_roles = tuple(r for r in ROLES if player_id in dataset.get_table(r)["player_id"])
    seasons = set(rows.filter(is_projection=False)["season"])
    valuation = value_seasons(
        dataset, seasons, WarOptions(played_roles, interval=interval, look_ahead=look_ahead)
    )
    played = add_talent_war(valuation, [player_id]).select(
        "season", *_VALUE_COLUMNS, is_projection=False
    )
    projected = rows.filter("is_projection").drop_nulls("war").group_by(keys).agg(pl.sum("war"))
    rows = join_left(rows.drop("war"), pl.concat([played, projected], how="diagonal"), keys)
    is_first = pl.struct(keys).is_first_distinct()
    return rows.with_columns(pl.when(is_first).then(pl.col(_VALUE_COLUMNS))), careers
