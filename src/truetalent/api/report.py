"""`report`: one HTML file to browse a season or a user's data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.common.result import Result
from truetalent.api.common.selection import resolve_role, resolve_seasons, select_role
from truetalent.api.common.support import is_supported
from truetalent.api.estimation.fits import fit_seasons
from truetalent.api.estimation.options import EstimatorOptions
from truetalent.api.estimation.tables import LUCK_COLUMNS, describe_stats, tabulate_fits
from truetalent.api.project import project_season
from truetalent.api.replacement import estimate_replacement_level
from truetalent.api.spread import estimate_spread
from truetalent.api.talent import estimate_talent
from truetalent.api.teams import estimate_team_talent
from truetalent.api.war import compute_war
from truetalent.errors import InputError, InsufficientDataError, TrueTalentError
from truetalent.output.files import OutputPath, check_output_path, write_atomically
from truetalent.output.progress import track_progress
from truetalent.output.report import Figure, Section, Table, render_report
from truetalent.output.table import Column
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.schema import Dataset
from truetalent.stats.registry import MAIN_STATS, ROLES, STATS
from truetalent.threads import map_concurrently

type Blocks = Iterator[Table | Figure | str]

_NOUNS = {"batting": "Batters", "pitching": "Pitchers"}
_LUCK_ROW_COUNT = 10
_HISTORY_SEASON_COUNT = 60
_PLAYER_LIMIT = 20_000


def _tabulate(title: str, result: Result) -> Table:
    rows = result.frame if result.display_frame is None else result.display_frame
    return Table(title, rows, result.columns, result.list_notes())


@dataclass(frozen=True)
class _Report:
    """The sections of one season. Each method yields the blocks of one role."""

    dataset: Dataset
    season: int | None
    league: Names
    interval: float

    def run(self, function: Callable[..., Result], **options: Any) -> Result:
        defaults = {"season": self.season, "league": self.league, "interval": self.interval}
        return function(data=self.dataset, **(defaults | options))

    def list_talent(self, role: str) -> Blocks:
        result = self.run(estimate_talent, role=role)
        yield _tabulate(f"{_NOUNS[role]}: {STATS[role][result.frame['stat'][0]].label}", result)

    def list_luck(self, role: str) -> Blocks:
        result = self.run(estimate_talent, role=role)
        stat = STATS[role][result.frame["stat"][0]]
        # Luck in a few trials is large as a rate but changes nothing.
        benefit = pl.col("luck") * pl.col("trials") * (1 if stat.higher_is_better else -1)
        rows = result.frame.drop_nulls("luck").sort(benefit, descending=True, maintain_order=True)
        columns = (*result.columns[:-2], Column("luck", "Luck", stat.notation))
        for adjective, selected in (
            ("Luckiest", rows.filter(benefit > 0)),
            ("Unluckiest", rows.filter(benefit < 0).reverse()),
        ):
            yield Table(
                f"{adjective} {_NOUNS[role].lower()}: {stat.label}",
                selected.head(_LUCK_ROW_COUNT),
                columns,
            )

    def list_teams(self, _: str) -> Blocks:
        has_runs = self.dataset.get_table("teams")["runs"].count() > 0
        result = self.run(estimate_team_talent, sort="win_luck" if has_runs else None)
        yield _tabulate("Teams, luckiest first" if has_runs else "Teams", result)

    def list_spread(self, role: str) -> Blocks:
        yield _tabulate(f"{_NOUNS[role]}: spread of talent", self.run(estimate_spread, role=role))

    def list_replacement(self, role: str) -> Blocks:
        result = self.run(estimate_replacement_level, role=role)
        yield Table(
            f"{_NOUNS[role]}: replacement levels",
            result.frame,
            result.columns[1:],
            result.list_notes(),
        )
        if role != "batting":
            return
        if "mixture" in result.frame["method"]:
            yield Figure(
                "Histogram of batters' possible seasons, with the mixture's components",
                result.chart,
            )
        years = self.dataset.get_table(role)["season"].unique().drop_nulls()
        last = self.season or 0
        years = years.filter(years.is_between(last - _HISTORY_SEASON_COUNT + 1, last))
        if len(years) < 2:
            yield "The history is left out: the data has no earlier season."
            return
        history = self.run(
            estimate_replacement_level, season=years.to_list(), method=["mixture", "heuristic"]
        )
        yield Figure(
            "Batters' replacement level by season, beside the league's rate", history.chart
        )

    def list_war(self, _: str) -> Blocks:
        result = self.run(compute_war)
        yield _tabulate(result.title, result)

    def list_projections(self, role: str) -> Blocks:
        result = self.run(project_season, role=role, season=self.season and self.season + 1)
        yield _tabulate(
            join_title(
                f"{_NOUNS[role]}: projection",
                describe_seasons(result.frame["season"].unique().to_list()),
            ),
            result,
        )

    def list_player_stats(self, role: str) -> Blocks:
        lines = select_role(self.dataset, role, [self.season], self.league)
        if stats := [stat for stat in MAIN_STATS[role] if is_supported(lines, stat)]:
            rows = tabulate_fits(
                fit_seasons(self.dataset, lines, stats, EstimatorOptions())[0], self.interval
            )

            yield Table(
                f"{role.capitalize()}: observed and talent",
                rows.with_columns(describe_stats(role)),
                (Column("label", "Stat"), *LUCK_COLUMNS),
            )


def _collect_blocks(
    list_blocks: Callable[[str], Blocks], roles: Sequence[str]
) -> list[Table | Figure | str]:
    """Return the blocks of each role, with a line for what the data cannot support."""
    blocks: list[Table | Figure | str] = []
    for role in roles:
        try:
            for block in list_blocks(role):
                blocks.append(block)
        except TrueTalentError as error:
            blocks.append(f"Left out{role and ' for ' + role}: {error}")
    return blocks


def _resolve_season(dataset: Dataset, season: SeasonOption) -> int | None:
    table_name = next((name for name in (*ROLES, "teams") if dataset.has_table(name)), "batting")
    seasons = resolve_seasons(dataset, table_name, season)
    if len(seasons) > 1:
        raise InputError(f"report takes one season; got {describe_seasons(seasons)}.")
    row_count = dataset.get_table(table_name).filter(pl.col("season").eq_missing(seasons[0])).height
    if row_count > _PLAYER_LIMIT:
        raise InputError(
            f"A report holds {_PLAYER_LIMIT:,} lines; the season has {row_count:,}. "
            "Export them with --output instead."
        )
    return seasons[0]


def write_report(
    output: OutputPath = "report.html",
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    interval: float = DEFAULT_INTERVAL,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Path:
    """Write one season's self-contained HTML report to `output`, and return its path."""
    check_interval(interval)
    dataset = load_dataset(data, column=column, encoding=encoding)
    path = check_output_path(output, (".html", ".htm"), dataset.paths)
    report = _Report(dataset, _resolve_season(dataset, season), league, interval)
    roles = (
        [resolve_role(dataset, role)]
        if role
        else list(filter(dataset.has_table, ROLES)) or ["batting"]
    )
    plans = (
        ("Talent", "Talent is the observed rate with its luck removed.", report.list_talent, roles),
        (
            "Luck",
            "The players whose results differ most from their talent, given their playing time.",
            report.list_luck,
            roles,
        ),
        (
            "Teams",
            "A team's talent is its record, regressed by as much as luck explains the standings.",
            report.list_teams,
            [""],
        ),
        (
            "Stabilization",
            "After the number of trials shown, a rate is half talent and half luck.",
            report.list_spread,
            roles,
        ),
        (
            "Replacement level",
            "The quality of a player whom any team can get at almost no cost.",
            report.list_replacement,
            roles,
        ),
        (
            "WAR",
            "The wins that a player added above that freely available replacement.",
            report.list_war,
            [""],
        ),
        (
            "Projections",
            "What each player is expected to do next season, from his record and age.",
            report.list_projections,
            roles,
        ),
    )
    collected = map_concurrently(lambda plan: _collect_blocks(*plan[2:]), plans)
    sections = [
        Section(*plan[:2], blocks)
        for plan, blocks in zip(
            track_progress(plans, "Building the report"), collected, strict=True
        )
    ]
    blocks = [block for section in sections for block in section.blocks]
    if not any(isinstance(block, Table) for block in blocks):
        raise InsufficientDataError(f"The data supports no section. {blocks[0]}")
    player_tables = [
        block
        for block in _collect_blocks(report.list_player_stats, roles)
        if isinstance(block, Table)
    ]
    subject = "Baseball" if dataset.source == BUILTIN_SOURCE else dataset.source
    title = join_title(f"{subject}, with the luck removed", describe_seasons([report.season]))
    introduction = (
        f"Estimates come with {describe_interval(interval)}. "
        "Select a heading to sort by it, or a player for his own view.",
    )
    write_atomically(path, render_report(title, introduction, sections, player_tables).encode())
    return path
