"""The lines that estimators are fitted to."""

from truetalent.api.selection import list_roles, load_history, select_lines, select_shown
from truetalent.data.row_filter import RowFilter
from truetalent.options import Names, SeasonOption
from truetalent.presentation.parameters import document_parameters
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.stats.player_seasons import PlayerSeasons


@document_parameters
def load_player_seasons(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    population_min_trials: int | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> PlayerSeasons:
    """Return a population's lines, for an estimator's `fit` and `predict`.

    Without `league`, they are those of the major leagues' players whose role it is.
    """
    dataset = load_history(data, role, update, column, encoding)
    lines = select_lines(dataset, list_roles(role, None), season, league, population_min_trials)
    return select_shown(lines, RowFilter())[0]
