"""`war`: how many wins was he worth, and how many of them were talent?"""

from pathlib import Path

import polars as pl

from truetalent.api.selection import (
    imply_selection,
    list_roles,
    load_history,
    resolve_role,
    resolve_seasons,
)
from truetalent.data.dataset import Dataset
from truetalent.data.lines import select_stints
from truetalent.data.row_filter import RowFilter
from truetalent.data.schema import PLAYER_SEASON
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    refuse_options,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.war_result import present_war
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data, load_dataset
from truetalent.value.replacement.levels import REPLACEMENT_METHODS, STANDARD
from truetalent.value.war.career_totals import sum_careers
from truetalent.value.war.runs import PITCHING_BASES
from truetalent.value.war.valuation import WarOptions, add_talent_war, check_valued, value_seasons


def _load_baseline(
    baseline: Data, role: str | None, column: ColumnMap, encoding: str | None
) -> Dataset | None:
    sources = baseline if isinstance(baseline, tuple | list) else [baseline]
    if baseline is None or not sources:
        return None
    if all(isinstance(s, str) and s.lower() == "lahman" and not Path(s).is_file() for s in sources):
        return load_dataset()
    return load_dataset(baseline, role=role, column=column, encoding=encoding)


@document_parameters
def compute_war(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    replacement: str = STANDARD,
    pitching_basis: str = "fip",
    baseline: Data = None,
    career: bool = False,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return each player-season's runs by component, `war`, and `talent_war` without luck.

    `min_trials` applies to the larger of PA and batters faced. With `career`, the row filters
    select whole careers.
    """
    check_interval(interval)
    roles, row_filter = list_roles(role, None), RowFilter(team, player, position, min_trials)
    basis = check_choice("pitching basis", pitching_basis, PITCHING_BASES)
    if "pitching" not in roles:
        refuse_options("to batting", pitching_basis=basis != "fip")
    options = WarOptions(
        tuple(roles),
        check_choice("replacement", replacement, REPLACEMENT_METHODS),
        basis,
        tuple(split_names(league)),
        _load_baseline(baseline, role, column, encoding),
        interval,
    )
    dataset = load_history(data, role, None, column, encoding, has_other_files=baseline is not None)
    resolve_role(dataset, roles)
    if career and season is None:
        seasons = tuple(dataset.list_seasons(*roles))
    else:
        seasons = resolve_seasons(
            dataset, imply_selection(dataset, roles, season, RowFilter(player=player))[1], *roles
        )
    player_ids = None
    if player:
        # Their other seasons and other players' talent would be computed only to be dropped.
        stints = pl.concat(
            select_stints(dataset, name, seasons).select(PLAYER_SEASON) for name in roles
        )
        stints = RowFilter(player=player).select_players(stints, dataset)
        seasons, player_ids = tuple(stints["season"].unique().sort()), set(stints["player_id"])
    valuation = value_seasons(dataset, seasons, options)
    check_valued(valuation)
    season_rows = add_talent_war(valuation, player_ids)
    rows = row_filter.select_players(
        sum_careers(season_rows, interval) if career else season_rows, dataset
    )
    return present_war(
        valuation, season_rows, row_filter.select_trials(rows, pl.max_horizontal("pa", "bf")), sort
    )
