"""Which tables a report has, and the call that gives each."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from truetalent.api.compute_auction_values import compute_auction_values
from truetalent.api.estimate_replacement_level import estimate_replacement_level
from truetalent.api.estimate_spread import estimate_spread
from truetalent.api.estimate_team_talent import estimate_team_talent
from truetalent.api.project_season import project_season
from truetalent.api.selection import select_lines
from truetalent.data.dataset import Dataset
from truetalent.data.lines import select_stints
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import Names
from truetalent.presentation.report import result_boards
from truetalent.presentation.report.leaderboard import Leaderboard
from truetalent.presentation.report.talent_boards import list_talent_boards
from truetalent.presentation.result import Result
from truetalent.progress import track_progress
from truetalent.providers.major_leaguers import Recognition
from truetalent.roles import ROLES
from truetalent.talent.estimator_options import EstimatorChoice
from truetalent.talent.season_review import review_role

type BoardList = Sequence[Leaderboard]


@dataclass(frozen=True)
class ReportPlan:
    """One season's report. `choices` has each role's estimator, and `get_war` calls `war`.

    `is_partial` data is not a whole league, and `is_roster` data is a coach's own team.
    """

    dataset: Dataset
    season: int | None
    league: Names
    interval: float
    choices: dict[str, EstimatorChoice]
    get_war: Callable[..., Result]
    recognition: Recognition | None
    is_partial: bool
    is_roster: bool

    def _run(self, command: Callable[..., Result], **options: Any) -> Result:
        shared = {"season": self.season, "league": self.league, "interval": self.interval}
        return command(data=self.dataset, **(shared | options))

    def _list_talent(self, role: str) -> BoardList:
        dataset = self.recognition.dataset if self.recognition else self.dataset
        lines = select_lines(dataset, [role], self.season, self.league)
        choice = self.choices[role]
        recognition = self.recognition if choice.is_fitted else None
        review = review_role(lines, choice, self.interval, recognition, is_roster=self.is_roster)
        return list(list_talent_boards(review, is_roster=self.is_roster))

    def _list_war(self) -> BoardList:
        result = self._run(self.get_war)
        return [result_boards.build_war_board(result)] if result.frame["war"].count() else []

    def _get_projected_season(self) -> int | None:
        return self.season and self.season + (self.season != self.dataset.season_in_progress)

    def _list_projections(self, role: str) -> BoardList:
        league = self.league
        if not league and self.dataset.is_builtin:
            # By default only the main league group would be projected.
            league = select_stints(self.dataset, role, [self.season])["league"].unique().to_list()
        season = (
            None
            if self.recognition and self.dataset.list_seasons()[-1] in (None, self.season)
            else self._get_projected_season()
        )
        result = self._run(project_season, role=role, season=season, league=league)
        return [result_boards.build_projection_board(result, role)]

    def _list_prices(self) -> BoardList:
        result = self._run(compute_auction_values, season=self._get_projected_season())
        return [result_boards.build_auction_board(result)]

    def _list_teams(self) -> BoardList:
        return [result_boards.build_team_board(self._run(estimate_team_talent))]

    def _list_spread(self, role: str) -> BoardList:
        return [result_boards.build_spread_board(self._run(estimate_spread, role=role), role)]

    def _list_levels(self, role: str) -> BoardList:
        result = self._run(estimate_replacement_level, role=role)
        return [result_boards.build_level_board(result, role)]

    def _list_steps(self) -> Iterator[tuple[str, Callable[[], BoardList]]]:
        for role in self.choices:
            yield f"{role} talent", partial(self._list_talent, role)
        yield "WAR", self._list_war
        for role in self.choices if self.season or not self.is_roster else ():
            yield f"{role} projections", partial(self._list_projections, role)
        if self.is_partial:
            return
        if len(self.choices) == len(ROLES):
            yield "auction values", self._list_prices
        if self.season is None or self.season != self.dataset.season_in_progress:
            yield "teams", self._list_teams
        for role in self.choices:
            yield f"{role} spread of talent", partial(self._list_spread, role)
            yield f"{role} replacement level", partial(self._list_levels, role)

    def build_boards(self, required: Sequence[str]) -> tuple[list[Leaderboard], list[str]]:
        """Return the tables, and why each other one is omitted. The `required` steps must work."""
        boards, omissions = list[Leaderboard](), list[str]()
        # NumPy and Polars release the interpreter's lock, so two steps overlap.
        with ThreadPoolExecutor(2) as pool:
            futures = [(subject, pool.submit(step)) for subject, step in self._list_steps()]
            for subject, future in track_progress(futures, "Building the report"):
                try:
                    boards += future.result()
                except (InputError, InsufficientDataError) as error:
                    if subject in required:
                        raise
                    omissions.append(f"Left out, {subject}: {error}")
        if not boards:
            raise InsufficientDataError(f"The data supports no section. {omissions[0]}")
        return boards, omissions
