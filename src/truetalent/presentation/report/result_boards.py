"""The report's tables of other commands' results."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from truetalent.options import describe_seasons, join_title
from truetalent.presentation.report.leaderboard import ENTRY_COLUMNS, Leaderboard
from truetalent.presentation.report.talent_boards import BOUND_NAMES
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import build_count_column, build_rate_column
from truetalent.presentation.sorting import list_lower_is_better
from truetalent.presentation.text_table import Column
from truetalent.roles import PLAYER_NOUNS, PLAYING_TIME
from truetalent.stats.registry import STATS

# Role -> the projected counts and rates.
_PROJECTED = {
    "batting": (("hr", "r", "rbi", "sb"), ("avg", "woba")),
    "pitching": (("w", "sv", "so"), ("era", "whip", "fip")),
}


def _list_numbers(result: Result, omitted: Sequence[str] = ()) -> list[Column]:
    """Return the result's columns, without those that the page shows in its own way."""
    omitted = (*ENTRY_COLUMNS, "season", *omitted)
    return [
        c
        for c in result.columns
        if c.name not in omitted and not c.name.endswith(("lower", "upper"))
    ]


def build_war_board(result: Result) -> Leaderboard:
    """Return the table of `war`."""
    return Leaderboard(
        section="WAR",
        label="WAR",
        title="Wins above replacement",
        explanation="The wins that each added over a player whom any team could get.",
        rows=result.frame.with_columns(time=pl.max_horizontal("pa", "bf")),
        columns=[
            Column("time", "PA or BF", "integer"),
            *_list_numbers(result, ["talent_war"]),
            Column("talent_war", "Talent WAR", "tenths"),
        ],
        key="war",
        time="time",
        notes=result.list_notes(),
    )


def build_projection_board(result: Result, role: str) -> Leaderboard:
    """Return the table of `project`."""
    time, (counts, rates) = pl.col(PLAYING_TIME[role]), _PROJECTED[role]
    # As in `player`: of several Negro leagues, the one where he would play most.
    rows = result.frame.filter(time == time.max().over("player_id"))
    return Leaderboard(
        section="Projections",
        label=PLAYER_NOUNS[role].capitalize(),
        title=join_title(f"Projected {role}", describe_seasons(rows["season"].unique().to_list())),
        explanation="What each is expected to do next, from his record and his age.",
        rows=rows,
        columns=[
            *map(build_count_column, (PLAYING_TIME[role], *counts)),
            *(build_rate_column(STATS[role][name]) for name in rates),
            Column("war", "WAR", "tenths"),
        ],
        key=next(filter(lambda name: rows[name].count(), ("war", *rates[::-1])), None),
        ascending=list_lower_is_better(role),
        time=PLAYING_TIME[role],
        notes=result.list_notes(),
        role=role,
    )


def build_auction_board(result: Result) -> Leaderboard:
    """Return the table of `auction`."""
    return Leaderboard(
        section="Auction",
        label="Auction",
        title=result.title.partition(" (")[0],
        explanation="Dollars in a standard fantasy league, and what each category adds to them.",
        rows=result.frame.with_columns(time=pl.max_horizontal("pa", "ip")),
        columns=[
            Column("time", "PA or IP", "integer"),
            *(
                replace(c, label="Dollars" if c.name == "dollars" else f"{c.label} $")
                for c in _list_numbers(result)
            ),
        ],
        key="dollars",
        time="time",
        notes=result.list_notes(),
    )


def build_team_board(result: Result) -> Leaderboard:
    """Return the table of `teams`."""
    has_estimates = result.frame["estimate"].count() > 0
    return Leaderboard(
        section="Teams",
        label="Winning percentage",
        title="Team talent and luck",
        explanation="Talent is a team's winning percentage with the luck removed.",
        rows=result.frame.rename(BOUND_NAMES),
        columns=_list_numbers(result, ["home_multiplier", "neutral_odds"]),
        key="estimate" if has_estimates else "run_luck",
        ascending=["losses"],
        heading="Team",
        notes=result.list_notes(),
    )


def _build_league_board(result: Result, role: str, subject: str, explanation: str) -> Leaderboard:
    """Return the table of `spread` or `replacement`, whose bounds are of the column before them."""
    rows = result.frame if result.display_frame is None else result.display_frame
    names = [column.name for column in result.columns]
    bounded = names[names.index("lower") - 1]
    heading, *columns = _list_numbers(result)
    label = f"{PLAYER_NOUNS[role].capitalize()}: {subject}"
    return Leaderboard(
        section="League",
        label=label,
        title=label,
        explanation=explanation,
        rows=rows.rename(
            {side: f"{bounded}_{side}" for side in BOUND_NAMES} | {heading.name: "name"}
        ),
        columns=[replace(c, label="Half at") if c.name == "prior_trials" else c for c in columns],
        heading=heading.label,
        notes=result.list_notes(),
    )


def build_spread_board(result: Result, role: str) -> Leaderboard:
    """Return the table of `spread`."""
    explanation = "How much players really differ, and how soon it shows."
    return _build_league_board(result, role, "spread of talent", explanation)


def build_level_board(result: Result, role: str) -> Leaderboard:
    """Return the table of `replacement`."""
    explanation = "The quality of a player whom any team can get at almost no cost, by each method."
    return _build_league_board(result, role, "replacement level", explanation)
