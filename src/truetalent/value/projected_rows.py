"""Projections with their WAR: the rows of `project`, `player` and `report`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.league_coverage import find_partial_seasons
from truetalent.data.row_filter import RowFilter
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS, PLAYER_SEASON
from truetalent.errors import InsufficientDataError
from truetalent.options import DEFAULT_INTERVAL, SeasonOption, check_one_season, parse_seasons
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import (
    label_null_season,
    list_league_groups,
    resolve_projected_seasons,
    select_leagues,
)
from truetalent.projection.revision import add_new_players, apply_user_inputs
from truetalent.projection.scoring import SCORED_STATS
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.projection.user_inputs import UserInputs
from truetalent.roles import COUNTS, PLAYING_TIME, TRIAL_COUNT
from truetalent.stats.columns import add_stats
from truetalent.stats.registry import STATS
from truetalent.talent.multi_season.parameter_sets import list_parameter_seasons
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.value.war.projected_war import add_projected_war

_STEP = 0.001
# Fielding and baserunning vary too, with about half the SD of a season's batting runs.
UNMODELLED_SCALE = {"batting": np.hypot(1, 0.5), "pitching": 1.0}


@dataclass(frozen=True)
class ProjectionOptions:
    """How to project. `playing_time`, in PA or outs, replaces the forecast's."""

    method: str | None = None
    leagues: tuple[str, ...] = ()
    playing_time: float | None = None
    interval: float = DEFAULT_INTERVAL
    inputs: UserInputs = field(default_factory=UserInputs)


class ProjectedRows(NamedTuple):
    """The selected `rows`, and the `projections` of their seasons and league groups."""

    rows: pl.DataFrame
    projections: list[Projection]


def add_war_intervals(dataset: Dataset, projection: Projection, interval: float) -> pl.DataFrame:
    """Return the projected lines with `war` and every interval."""
    role, lines = projection.role, projection.add_intervals(interval)
    name = SCORED_STATS[role] if role == "batting" or lines["fip"].count() else "era"
    # The effect of more home runs converts an error in the stat to one in WAR.
    time = pl.col("playing_time")
    changed = lines.with_columns(
        pl.col("^(h|hr|r|er)$") + _STEP * time, pl.col("^reported_woba$") + _STEP
    )
    both = add_projected_war(dataset, role, pl.concat([lines, add_stats(changed, role)]))
    values = both.select(pl.col("war") / time, name).cast(pl.Float64).to_numpy().T
    before, after = np.split(values, 2, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = UNMODELLED_SCALE[role] * (after[0] - before[0]) / (after[1] - before[1])
    bounds = np.sort(projection.compute_total_bounds(name, interval, before[0], slope), axis=0)
    war = both["war"].head(lines.height)
    bounds = np.where(lines["playing_time"].to_numpy() == 0, 0, bounds)
    return lines.with_columns(
        war,
        pl.Series("war_lower", np.minimum(bounds[0], war.to_numpy()), nan_to_null=True),
        pl.Series("war_upper", np.maximum(bounds[1], war.to_numpy()), nan_to_null=True),
    )


def _project_groups(
    dataset: Dataset,
    role: str,
    season: SeasonOption,
    options: ProjectionOptions,
    player_ids: Collection[str] | None = None,
    *,
    has_others: bool = False,
) -> list[tuple[Projection, bool]]:
    """Return each season's projections, and whether their league group is a default one."""
    history, is_unlabelled = dataset, season is None and not any(dataset.list_seasons(role))
    if is_unlabelled:
        history = label_null_season(dataset, list_parameter_seasons(role)[-1])
    seasons, projections = resolve_projected_seasons(history, role, season), []
    if len(seasons) > 1:
        options.inputs.refuse("to several seasons")
    for group, is_default in list_league_groups(history, role, seasons, options.leagues).items():
        if not (is_default or has_others):
            continue
        lines = load_group_lines(history, role, seasons, group)
        for item in project_seasons(lines, seasons, options.method, player_ids):
            item = replace(item, playing_time=options.playing_time)
            item = apply_user_inputs(history, item, options.inputs) if is_default else item
            projections.append((replace(item, season=None) if is_unlabelled else item, is_default))
    if not projections:
        raise InsufficientDataError(f"{dataset.source} has no {role} lines to project from.")
    return projections


def project_league(
    dataset: Dataset, role: str, season: SeasonOption, options: ProjectionOptions
) -> Projection:
    """Project one season of the largest default league group."""
    check_one_season([] if season is None else parse_seasons(season))
    projections = (projection for projection, _ in _project_groups(dataset, role, season, options))
    return max(projections, key=lambda projection: projection.forecast.players.height)


def project_rows(
    dataset: Dataset,
    role: str,
    season: SeasonOption,
    options: ProjectionOptions,
    row_filter: RowFilter,
    player_ids: Collection[str] | None = None,
) -> ProjectedRows:
    """Return counts, stats, WAR and intervals. `player_ids` only saves the time of the others."""
    has_others, is_own = bool(row_filter.team or row_filter.player), pl.lit(True)
    is_partial = find_partial_seasons(dataset, role, counts_mixed=False)
    if is_partial and (recognition := recognize_partial_file(dataset)):
        # Leaders or one team are projected within their league, and not toward their own mean.
        labelled = replace(recognition.dataset, season_in_progress=dataset.season_in_progress)
        season = resolve_projected_seasons(labelled, role, season)
        is_own = pl.col("player_id").is_in(dataset.get_table(role)["player_id"].implode())
        dataset = recognition.combined
    groups = _project_groups(dataset, role, season, options, player_ids, has_others=has_others)
    projections = [projection for projection, _ in groups]
    frames = (
        add_war_intervals(dataset, projection, options.interval).with_columns(
            is_default_league=is_default, is_in_role=True
        )
        for projection, is_default in groups
    )
    rows = row_filter.select_default_rows(
        select_leagues(pl.concat(frames, how="diagonal").filter(is_own), options.leagues),
        add_new_players(dataset, projections),
    )
    if row_filter.player:
        # Of several Negro leagues, his projection is that of the one where he would play most.
        time = pl.col(PLAYING_TIME[role])
        rows = rows.filter(time == time.max().over(PLAYER_SEASON))
    shown = set(rows["league_group"])
    rows = row_filter.select_trials(rows, pl.col(TRIAL_COUNT[role])).select(
        *(*IDENTITY_COLUMNS, "league", "age", "position", *COUNTS[role], *STATS[role], "war"),
        *("^.*_(lower|upper)$", *EXTERNAL_IDENTIFIERS),
    )
    if role == "pitching":
        rows = rows.with_columns(ip=pl.col("outs") / 3)
    return ProjectedRows(rows, [p for p in projections if p.lines["league_group"][0] in shown])
