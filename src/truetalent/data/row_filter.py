"""The rows to show. No estimator sees a filter, so none changes an estimate."""

from dataclasses import dataclass

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.player_index import find_player
from truetalent.data.schema import FIELD_POSITIONS, PLAYER_SEASON
from truetalent.data.team_index import find_teams
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import Names, describe_seasons, list_names, split_names

POSITION_GROUPS = {
    **{position: (position,) for position in (*FIELD_POSITIONS, "P")},
    "OF": ("LF", "CF", "RF", "OF"),
    "IF": ("1B", "2B", "3B", "SS", "IF"),
}


def _match_team(rows: pl.DataFrame, dataset: Dataset, team: str) -> pl.Expr:
    """Match the rows that include `team` in a season when the code had that meaning."""
    codes, season = pl.col("team").str.to_lowercase(), pl.col("season")
    first_season = pl.col("first_season") if "first_season" in rows else season
    matches = [(codes == team.lower()) | codes.str.split("/").list.contains(team.lower())]
    for code, seasons in find_teams(dataset, team).group_by("team").agg("season").iter_rows():
        match = codes.str.split("/").list.contains(code.lower())
        if None not in seasons:
            # A projection carries the team of the season before.
            match &= (season >= min(seasons)) & (first_season <= max(seasons) + 1)
        matches.append(match)
    match = pl.any_horizontal(matches)
    if rows.filter(match).is_empty():
        names = sorted({name for joined in rows["team"].drop_nulls() for name in joined.split("/")})
        advice = f"Choose from: {', '.join(names[:40])}." if names else "The data has no teams."
        raise InputError(f"No rows for team {team!r}. {advice}")
    return match


def _match_position(position: str) -> pl.Expr:
    if position.upper() not in POSITION_GROUPS:
        raise InputError(
            f"Unknown position {position!r}. Choose from: {', '.join(POSITION_GROUPS)}."
        )
    return pl.col("position").is_in(POSITION_GROUPS[position.upper()])


def _filter_nonempty(rows: pl.DataFrame, condition: pl.Expr, parameter: str) -> pl.DataFrame:
    if (rows := rows.filter(condition)).is_empty():
        raise InsufficientDataError(f"No rows match `{parameter}`. Relax or omit it.")
    return rows


@dataclass(frozen=True)
class RowFilter:
    """The `team`, `player`, `position` and `min_trials` parameters of a command."""

    team: Names = None
    player: Names = None
    position: Names = None
    min_trials: int | None = None

    def select_players(self, rows: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
        """Keep the rows of the teams, positions and players."""
        if teams := split_names(self.team):
            rows = rows.filter(pl.any_horizontal(_match_team(rows, dataset, t) for t in teams))
        if positions := split_names(self.position):
            condition = pl.any_horizontal(map(_match_position, positions))
            rows = _filter_nonempty(rows, condition, "position")
        if not (names := list_names(self.player)):
            return rows
        present = set(rows["player_id"])
        player_ids = [find_player(dataset, name, present) for name in names]
        for name, player_id in zip(names, player_ids, strict=True):
            if player_id not in present:
                seasons = describe_seasons(rows["season"].unique().to_list())
                raise InsufficientDataError(
                    f"{name} has no row among those selected{seasons and ' for ' + seasons}. "
                    "Check `season`, `role` and `league`."
                )
        return rows.filter(pl.col("player_id").is_in(player_ids))

    def select_default_rows(self, rows: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
        """As `select_players`, but only in the default league and role unless others are named.

        A team names its league, and a position its role. A player names both, in the seasons in
        which he has no row in the default league.
        """
        if not (self.position or self.player) and rows["is_in_role"].any():
            rows = rows.filter("is_in_role")
        if not (self.team or self.player):
            rows = rows.filter("is_default_league")
        rows = self.select_players(rows, dataset)
        is_default = pl.col("is_default_league")
        if self.player and not self.team:
            return rows.filter(is_default | ~is_default.any().over(PLAYER_SEASON))
        return rows

    def select_trials(self, rows: pl.DataFrame, trials: pl.Expr) -> pl.DataFrame:
        """Keep the rows with at least `min_trials` of `trials`."""
        if self.min_trials is None:
            return rows
        return _filter_nonempty(rows, trials >= self.min_trials, "min_trials")
