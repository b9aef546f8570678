"""`simulate` and `compare` for next season, or for the rest of one in progress."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.player_roles import identify_player, list_player_roles
from truetalent.data.population import Population
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import (
    Names,
    SeasonOption,
    check_choice,
    check_playing_time,
    parse_seasons,
    refuse_options,
    split_names,
)
from truetalent.presentation.result import Result
from truetalent.presentation.results.projected_draws_result import (
    present_projected_comparison,
    present_projected_simulation,
)
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.projection.marcel import MARCEL
from truetalent.projection.projected_lines import Projection
from truetalent.projection.projected_seasons import select_leagues
from truetalent.projection.revision import add_new_players
from truetalent.projection.season_projections import PROJECTION_METHODS
from truetalent.projection.user_inputs import UserInputs
from truetalent.roles import ROLES
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.stats.support import StatOption
from truetalent.value.projected_draws import (
    DEFAULT_DRAW_COUNT,
    draw_player,
    resolve_line_name,
    split_line_names,
)
from truetalent.value.projected_rows import ProjectionOptions, project_league

_NAME_AND_SEASON = re.compile(r"(.+?)[\s:@]+((?:18|19|20)[0-9]{2})")


def is_marcel(method: object) -> bool:
    """Return whether `method` names the one projection method that estimates no talent."""
    return isinstance(method, str) and method.strip().lower() == MARCEL


def find_projected_season(
    dataset: Dataset, names: Sequence[str], season: SeasonOption, inputs: UserInputs, method: object
) -> int | None:
    """Return the one unfinished season that `season` or the ends of `names` give, if any.

    Without either, `inputs` or Marcel imply the season that `project` covers.
    """
    years = {int(match[2]) for name in names if (match := _NAME_AND_SEASON.fullmatch(name.strip()))}
    years |= set() if season is None else set(parse_seasons(season))
    last = max(filter(None, dataset.list_seasons()), default=None)
    if names and last is not None:
        if not years and (inputs.roles or is_marcel(method)):
            return dataset.season_in_progress or last + 1
        if years in ({last + 1}, {dataset.season_in_progress}):
            return years.pop()
    if last is not None and years == {last + 1}:
        raise InputError(
            f"{last + 1} is yet to be played. Name a player to simulate his projection."
        )
    reason = "without a player's name and a `season` that is yet to be played"
    inputs.refuse(reason)
    refuse_options(reason, **{f'method="{MARCEL}"': is_marcel(method)})
    return None


@dataclass(frozen=True)
class ProjectionRequest:
    """The parameters that select the projection of `season` and its stats."""

    dataset: Dataset
    season: int
    role: str | None
    stat: StatOption
    method: object
    league: Names
    inputs: UserInputs
    interval: float

    def _list_roles(self) -> list[str]:
        """Return the roles that have every name in `stat`."""
        roles, errors = [], []
        for role in ROLES if self.role is None else [check_choice("role", self.role, ROLES)]:
            try:
                for text in split_line_names(self.stat):
                    resolve_line_name(text, role)
                roles.append(role)
            except InputError as error:
                errors.append(error)
        if not roles:
            raise errors[0]
        return roles

    def find_players(self, names: Sequence[str]) -> list[Projection]:
        """Return each player's projection, in a role that they share if any."""
        method = (
            check_choice("method", str(self.method), PROJECTION_METHODS) if self.method else None
        )
        options = ProjectionOptions(method, tuple(split_names(self.league)), inputs=self.inputs)
        project_role = cache(lambda role: project_league(self.dataset, role, self.season, options))
        names = [_NAME_AND_SEASON.sub(r"\1", name.strip()) for name in names]
        roles = self._list_roles()
        blended = [project_role(role) for role in roles if role in self.inputs.blend]
        lookup = add_new_players(self.dataset, blended)
        recent = range(self.season - HISTORY_SEASON_COUNT, self.season + 1)
        player_ids = [identify_player(lookup, name, recent) for name in names]
        own_roles = [list_player_roles(lookup, i, roles, recent) for i in player_ids]
        shared = [role for role in own_roles[0] if role in own_roles[-1]]
        projections = []
        for name, player_id, own in zip(names, player_ids, own_roles, strict=True):
            projection = project_role((shared or own)[0])
            lines = select_leagues(projection.lines.with_row_index(), options.leagues)
            if (indexes := lines.filter(player_id=player_id)["index"]).is_empty():
                raise InsufficientDataError(
                    f"{name} has no {projection.role} projection for {self.season}. Check `league`."
                )
            projections.append(projection.select_rows(indexes.to_numpy()))
        self.inputs.check_roles([projection.role for projection in projections])
        return projections

    def simulate(
        self, name: str, pa: int | None, innings: float | None, draws: int | None, seed: int
    ) -> Result:
        """Return the player's possible seasons, at `pa` or `innings` if one is given."""
        request = replace(self, role=self.role or (None if innings is None else "pitching"))
        (projection,) = request.find_players([name])
        check_playing_time(projection.role, pa, innings)
        if projection.role == "pitching":
            refuse_options("to pitchers, who take `innings`", pa=pa)
        if time := pa if innings is None else 3 * innings:
            projection = replace(projection, playing_time=time)
        generator = np.random.default_rng(seed)
        player = draw_player(self.dataset, projection, draws or DEFAULT_DRAW_COUNT, generator)
        observed = pl.DataFrame()
        if self.season in self.dataset.list_seasons(projection.role):
            lines = build_player_seasons(self.dataset, Population(projection.role, (self.season,)))
            observed = lines.frame.filter(player_id=projection.lines["player_id"][0])
        names = player.list_names(self.stat)
        result = present_projected_simulation(self.dataset, player, names, observed, self.interval)
        return result.add_sources(self.dataset, paths=self.inputs.paths)

    def compare(self, names: Sequence[str]) -> Result:
        """Return the difference of two players' seasons. A batter and a pitcher share only WAR."""
        projections = self.find_players(names)
        first, second = ((item.role, item.lines["player_id"][0]) for item in projections)
        if first == second:
            raise InputError("Both names are the same player. Give two players.")
        generator = np.random.default_rng(0)
        players = [draw_player(self.dataset, p, DEFAULT_DRAW_COUNT, generator) for p in projections]
        stat = self.stat
        if first[0] != second[0]:
            refuse_options("to a batter and a pitcher", stat=set(split_line_names(stat)) - {"war"})
            stat = "war"
        shown = [name for name in players[0].list_names(stat) if players[1].expected[name].count()]
        result = present_projected_comparison(self.dataset, players, shown, self.interval)
        return result.add_sources(self.dataset, paths=self.inputs.paths)
