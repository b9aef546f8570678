"""The dataset, role and seasons that a command's options select."""

from truetalent.api.common.options import Names, SeasonOption
from truetalent.api.common.players import imply_selection
from truetalent.api.common.selection import load_history, resolve_role, resolve_seasons
from truetalent.readers.sources import ColumnMap, Data
from truetalent.schema import Dataset


def load_selection(
    data: Data,
    role: str | None,
    stat: str | None,
    season: SeasonOption,
    update: Data,
    column: ColumnMap,
    encoding: str | None,
    player: Names = None,
    position: Names = None,
) -> tuple[Dataset, str, list[int | None]]:
    """Return the dataset, role and seasons. `player` and `position` imply omitted ones."""
    dataset = load_history(data, role, update, column, encoding)
    role, season = imply_selection(dataset, role, stat, season, player, position)
    role = resolve_role(dataset, role, stat)
    return dataset, role, resolve_seasons(dataset, role, season)
