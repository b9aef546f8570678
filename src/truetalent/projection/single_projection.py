"""The projection of one role, season and league group."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from truetalent.arrays import IntArray
from truetalent.data.dataset import Dataset
from truetalent.errors import InsufficientDataError
from truetalent.options import SeasonOption, check_one_season
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import (
    label_null_season,
    list_league_groups,
    resolve_projected_seasons,
)
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.talent.multi_season.parameter_sets import list_parameter_seasons


def select_players(projection: Projection, indexes: IntArray) -> Projection:
    """Return the projection of the rows at `indexes`, which may repeat."""
    forecast, time = projection.forecast, projection.playing_time
    arrays = {k: v[indexes] for k, v in vars(forecast).items() if isinstance(v, np.ndarray)}
    return replace(
        projection,
        forecast=replace(forecast, players=forecast.players[indexes], **arrays),
        playing_time=time[indexes] if isinstance(time, np.ndarray) else time,
    )


def project_league(
    dataset: Dataset,
    role: str,
    season: SeasonOption,
    method: str | None,
    leagues: Sequence[str],
    player_ids: Collection[str] | None = None,
) -> Projection:
    """Project one season of the default league group."""
    history, is_unlabelled = dataset, season is None and not any(dataset.list_seasons(role))
    if is_unlabelled:
        history = label_null_season(dataset, list_parameter_seasons(role)[-1])
    seasons = resolve_projected_seasons(history, role, season)
    check_one_season(seasons)
    groups = list_league_groups(history, role, seasons, leagues)
    lines = load_group_lines(history, role, seasons, max(filter(groups.get, groups)))
    for projection in project_seasons(lines, seasons, method, player_ids):
        return replace(projection, season=None if is_unlabelled else projection.season)
    raise InsufficientDataError(f"{dataset.source} has no {role} lines to project from.")
