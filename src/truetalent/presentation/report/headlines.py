"""The sentences that open the report."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from truetalent.presentation.display_names import apply_display_names
from truetalent.presentation.report.leaderboard import Leaderboard
from truetalent.presentation.text_table import format_cells
from truetalent.roles import PLAYER_NOUNS

# A chance of being the best above which the order's top is called clear.
_CLEAR_CHANCE = 0.8


class Headline(NamedTuple):
    """A sentence that starts with its subject's `name`."""

    player_id: str | None
    name: str
    text: str


def _select_best(
    board: Leaderboard, name: str, rows: pl.DataFrame | None = None, *, is_reversed: bool = False
) -> list[dict[str, Any]]:
    """Return the best row by the column `name`, with formatted cells; none if it has no values."""
    rows = board.rows if rows is None else rows
    if name not in rows or not rows[name].count():
        return []
    is_descending = (name in board.ascending) == is_reversed
    best = rows.sort(name, descending=is_descending, nulls_last=True, maintain_order=True).head(1)
    cells = {column.name: texts[0] for column, texts in format_cells(best, board.columns).items()}
    return [apply_display_names(best, {}).row(0, named=True) | cells]


def _build_headline(row: dict[str, Any], text: str) -> Headline:
    return Headline(row.get("player_id"), row["name"], text)


def _describe_best(board: Leaderboard, noun: str) -> Iterator[Headline]:
    """Yield the best player of each league group, the largest group first."""
    groups = sorted(board.rows.partition_by("league_group"), key=len, reverse=True)
    for rows in groups if noun == "batter" else groups[:1]:
        league = board.groups[rows["league_group"][0]]
        candidates = rows if "chance_best" in rows else rows.filter(board.match_regulars())
        for row in _select_best(board, "estimate", candidates):
            scope = f"of the {league['name']}" if len(groups) > 1 else f"regular {noun}"
            text = (
                f"has the best true level of any {noun} here: {row['estimate']} in {board.label}, "
                f"and the team averages {league['average']}."
                if "chance_best" in row
                else f"was the best {scope}: a talent of {row['estimate']} in {board.label}, "
                f"where {league['average']} is average."
            )
            yield _build_headline(row, text)
            if "chance_best" in row:
                is_clear = rows["chance_best"].drop_nulls().to_numpy().max() > _CLEAR_CHANCE
                verdict = "is clear" if is_clear else "is not settled"
                yield Headline(
                    None,
                    f"The top of the order {verdict}:",
                    f"the chance that {row['name']} really is the best {noun} is "
                    f"{row['chance_best']}.",
                )


def _describe_luck(board: Leaderboard) -> Iterator[Headline]:
    regulars = board.rows.filter(board.match_regulars())
    for adjective, is_reversed in (("luckiest", False), ("unluckiest", True)):
        is_positive = ("luck" in board.ascending) == is_reversed
        rows = regulars.filter(pl.col("luck") > 0 if is_positive else pl.col("luck") < 0)
        for row in _select_best(board, "luck", rows, is_reversed=is_reversed):
            text = (
                f"was the {adjective} regular: a {board.label} of {row['observed']}, "
                f"from a true level of {row['estimate']}."
            )
            yield _build_headline(row, text)


def list_headlines(boards: Sequence[Leaderboard]) -> Iterator[Headline]:
    """Yield what is notable in the first table of each section."""
    first = {board.section: board for board in reversed(boards)}
    nouns = [noun for noun in PLAYER_NOUNS.values() if noun.capitalize() in first]
    for noun in nouns:
        yield from _describe_best(first[noun.capitalize()], noun.removesuffix("s"))
    if nouns:
        yield from _describe_luck(first[nouns[0].capitalize()])
    for row in _select_best(first["WAR"], "war") if "WAR" in first else []:
        yield _build_headline(row, f"added the most wins over a replacement: {row['war']}.")
    for row in _select_best(first["Teams"], "estimate") if "Teams" in first else []:
        text = f"had the most talent: {row['estimate']}, behind a record of {row['observed']}."
        yield _build_headline(row, text)
