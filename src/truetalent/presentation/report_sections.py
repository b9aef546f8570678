"""The sections of the report, each made from the results of other commands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.population import Population
from truetalent.errors import InsufficientDataError, TrueTalentError
from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.report_page import (
    ReportBlock,
    ReportFigure,
    ReportTable,
    Section,
    render_report,
)
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    LUCK_COLUMNS,
    STAT_COLUMN,
    add_stat_labels,
)
from truetalent.presentation.text_table import Column
from truetalent.progress import track_progress
from truetalent.roles import PLAYER_NOUNS
from truetalent.stats.columns import build_quality_sign
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.stats.registry import PROFILE_STAT_NAMES, STATS

type Blocks = Iterator[ReportBlock]

_LUCK_ROW_COUNT = 10
_HISTORY_SEASON_COUNT = 60


def _tabulate(title: str, result: Result) -> ReportTable:
    rows = result.frame if result.display_frame is None else result.display_frame
    return ReportTable(title, rows, result.columns, result.list_notes())


def _collect_blocks(
    list_blocks: Callable[[str], Blocks], roles: Sequence[str]
) -> list[ReportBlock]:
    """Return the blocks of each role, with a line for what the data cannot support."""
    blocks: list[ReportBlock] = []
    for role in roles:
        try:
            for block in list_blocks(role):
                blocks.append(block)
        except TrueTalentError as error:
            blocks.append(f"Left out{role and ' for ' + role}: {error}")
    return blocks


@dataclass(frozen=True)
class Report:
    """One season's report. `run_command` takes a command's name and options, and runs it."""

    dataset: Dataset
    season: int | None
    run_command: Callable[..., Result]

    def _list_talent(self, role: str) -> Blocks:
        result = self.run_command("talent", role=role)
        label = STATS[role][result.frame["stat"][0]].label
        yield _tabulate(f"{PLAYER_NOUNS[role].capitalize()}: {label}", result)

    def _list_luck(self, role: str) -> Blocks:
        result = self.run_command("talent", role=role)
        stat = STATS[role][result.frame["stat"][0]]
        # Luck in a few trials is large as a rate but changes nothing.
        benefit = pl.col("luck") * pl.col("trials") * build_quality_sign(role)
        rows = result.frame.drop_nulls("luck").sort(benefit, descending=True, maintain_order=True)
        columns = (*result.columns[:-2], Column("luck", "Luck", stat.notation))
        for adjective, selected in (
            ("Luckiest", rows.filter(benefit > 0)),
            ("Unluckiest", rows.filter(benefit < 0).reverse()),
        ):
            title = f"{adjective} {PLAYER_NOUNS[role]}: {stat.label}"
            yield ReportTable(title, selected.head(_LUCK_ROW_COUNT), columns)

    def _list_teams(self, _: str) -> Blocks:
        has_runs = self.dataset.get_table("teams")["runs"].count() > 0
        result = self.run_command("teams", sort="win_luck" if has_runs else None)
        yield _tabulate("Teams, luckiest first" if has_runs else "Teams", result)

    def _list_spread(self, role: str) -> Blocks:
        title = f"{PLAYER_NOUNS[role].capitalize()}: spread of talent"
        yield _tabulate(title, self.run_command("spread", role=role))

    def _list_replacement(self, role: str) -> Blocks:
        result = self.run_command("replacement", role=role)
        title = f"{PLAYER_NOUNS[role].capitalize()}: replacement levels"
        yield ReportTable(title, result.frame, result.columns[1:], result.list_notes())
        if role != "batting":
            return
        if "mixture" in result.frame["method"]:
            yield ReportFigure(
                "Histogram of batters' possible seasons, with the mixture's components",
                result.chart,
            )
        recent = range((self.season or 0) - _HISTORY_SEASON_COUNT + 1, (self.season or 0) + 1)
        if len(years := [year for year in self.dataset.list_seasons(role) if year in recent]) < 2:
            yield "The history is left out: the data has no earlier season."
            return
        history = self.run_command("replacement", season=years, method=["mixture", "heuristic"])
        yield ReportFigure(
            "Batters' replacement level by season, beside the league's rate", history.chart
        )

    def _list_war(self, _: str) -> Blocks:
        result = self.run_command("war")
        yield _tabulate(result.title, result)

    def _list_projections(self, role: str) -> Blocks:
        season = self.season and self.season + 1
        title = join_title(
            f"{PLAYER_NOUNS[role].capitalize()}: projection", describe_seasons([season])
        )
        yield _tabulate(title, self.run_command("project", role=role, season=season))

    def _list_player_stats(self, role: str) -> Blocks:
        lines = build_player_seasons(self.dataset, Population(role, (self.season,))).frame
        if names := [name for name in PROFILE_STAT_NAMES[role] if lines[name].count()]:
            rows = add_stat_labels(self.run_command("talent", role=role, stat=names).frame, role)
            yield ReportTable(
                f"{role.capitalize()}: observed and talent", rows, (STAT_COLUMN, *LUCK_COLUMNS)
            )

    def render(self, roles: Sequence[str], interval: float) -> str:
        """Return the page."""
        plans = {
            "Talent": ("Talent is the observed rate with its luck removed.", self._list_talent),
            "Luck": (
                "The players whose results differ most from their talent, given playing time.",
                self._list_luck,
            ),
            "Teams": (
                "A team's talent is its record, regressed as far as luck explains the standings.",
                self._list_teams,
            ),
            "Stabilization": (
                "After the number of trials shown, a rate is half talent and half luck.",
                self._list_spread,
            ),
            "Replacement level": (
                "The quality of a player whom any team can get at almost no cost.",
                self._list_replacement,
            ),
            "WAR": (
                "The wins that a player added above that freely available replacement.",
                self._list_war,
            ),
            "Projections": (
                "What each player is expected to do next season, from his record and age.",
                self._list_projections,
            ),
        }
        sections = [
            Section(
                title,
                text,
                _collect_blocks(list_blocks, [""] if title in ("Teams", "WAR") else roles),
            )
            for title, (text, list_blocks) in track_progress(
                [*plans.items()], "Building the report"
            )
        ]
        blocks = [block for section in sections for block in section.blocks]
        if not any(isinstance(block, ReportTable) for block in blocks):
            raise InsufficientDataError(f"The data supports no section. {blocks[0]}")
        tables = [
            b for b in _collect_blocks(self._list_player_stats, roles) if isinstance(b, ReportTable)
        ]
        subject = "Baseball" if self.dataset.is_builtin else self.dataset.source
        title = join_title(f"{subject}, with the luck removed", describe_seasons([self.season]))
        introduction = (
            f"Estimates come with {describe_interval(interval)}. "
            "Select a heading to sort by it, or a player for his own view."
        )
        return render_report(title, [introduction], sections, tables)
