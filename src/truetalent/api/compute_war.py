"""`war`: how many wins was he worth, and how many of them were talent?"""

import polars as pl

from truetalent.api.baseline_option import load_baseline
from truetalent.api.result_cache import cache_result
from truetalent.api.selection import (
    imply_selection,
    list_roles,
    load_history,
    resolve_role,
    resolve_seasons,
)
from truetalent.data.lines import select_stints
from truetalent.data.row_filter import RowFilter
from truetalent.data.schema import PLAYER_SEASON
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_integer,
    check_interval,
    refuse_options,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.war_result import present_war
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.value.replacement.levels import REPLACEMENT_METHODS, STANDARD
from truetalent.value.war.career_totals import select_war_peaks, sum_careers
from truetalent.value.war.reference_league import build_reference_league
from truetalent.value.war.runs import PITCHING_BASES
from truetalent.value.war.valuation import WarOptions, add_talent_war, check_valued, value_seasons


@document_parameters
@cache_result
def compute_war(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    replacement: str = STANDARD,
    pitching_basis: str = "fip",
    baseline: Data = None,
    look_ahead: bool = True,
    career: bool = False,
    peak: int | None = None,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return each player-season's runs by component, `war`, and `talent_war` without luck.

    `min_trials` applies to the larger of PA and batters faced. With `career` or `peak`, the row
    filters select whole careers or peaks. A peak is the consecutive seasons with the most `war`.
    """
    check_interval(interval)
    check_integer("peak", peak, 1, 100)
    if career:
        refuse_options("with `career`", peak=peak)
    is_combined = career or peak is not None
    roles, row_filter = list_roles(role, None), RowFilter(team, player, position, min_trials)
    basis = check_choice("pitching basis", pitching_basis, PITCHING_BASES)
    if "pitching" not in roles:
        refuse_options("to batting", pitching_basis=basis != "fip")
    options = WarOptions(
        tuple(roles),
        check_choice("replacement", replacement, REPLACEMENT_METHODS),
        basis,
        tuple(split_names(league)),
        interval,
        look_ahead,
    )
    reference = build_reference_league(
        load_history(data, role, update, column, encoding, has_other_files=baseline is not None),
        load_baseline(baseline, role, column, encoding),
    )
    dataset = reference.dataset
    resolve_role(dataset, roles)
    if is_combined and season is None:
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
    valuation = value_seasons(reference, seasons, options)
    check_valued(valuation)
    season_rows = add_talent_war(valuation, player_ids)
    if peak is not None:
        season_rows = select_war_peaks(season_rows, peak)
    rows = (
        sum_careers(season_rows, interval) if is_combined else season_rows.drop("measurement_error")
    )
    rows = row_filter.select_trials(
        row_filter.select_players(rows, dataset), pl.max_horizontal("pa", "bf")
    )
    return present_war(valuation, season_rows, rows, sort, peak)
