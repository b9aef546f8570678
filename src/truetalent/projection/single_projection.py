"""The projection of one role, season and league group."""

from collections.abc import Sequence
from dataclasses import replace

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
from truetalent.projection.user_inputs import UserInputs, apply_user_inputs
from truetalent.talent.multi_season.parameter_sets import list_parameter_seasons


def project_league(
    dataset: Dataset,
    role: str,
    season: SeasonOption,
    method: str | None,
    leagues: Sequence[str],
    inputs: UserInputs,
) -> tuple[Projection, list[str]]:
    """Project one season of the default league group, and return the notes on `inputs`."""
    history, is_unlabelled = dataset, season is None and not any(dataset.list_seasons(role))
    if is_unlabelled:
        history = label_null_season(dataset, list_parameter_seasons(role)[-1])
    seasons = resolve_projected_seasons(history, role, season)
    check_one_season(seasons)
    groups = list_league_groups(history, role, seasons, leagues)
    lines = load_group_lines(history, role, seasons, max(filter(groups.get, groups)))
    for projection in project_seasons(lines, seasons, method):
        revised, notes = apply_user_inputs(history, projection, inputs)
        return replace(revised, season=None if is_unlabelled else revised.season), notes
    raise InsufficientDataError(f"{dataset.source} has no {role} lines to project from.")
