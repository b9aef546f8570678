"""The report's tables of observed stats and talent."""

from collections.abc import Iterator

import polars as pl

from truetalent.presentation.report.leaderboard import Leaderboard
from truetalent.presentation.results.shared_columns import build_count_column
from truetalent.presentation.text_table import Column, format_value
from truetalent.roles import PLAYER_NOUNS, PLAYING_TIME
from truetalent.stats.registry import Stat
from truetalent.talent.season_review import RoleReview

BOUND_NAMES = {"lower": "estimate_lower", "upper": "estimate_upper"}


def _list_columns(stat: Stat, *, is_roster: bool) -> list[Column]:
    labels = ("So far", "True level") if is_roster else ("Observed", "Talent")
    order = [Column("ranks", "Likely rank"), Column("chance_best", "Chance best", "chance")]
    return [
        Column("observed", labels[0], stat.notation),
        Column("estimate", labels[1], stat.notation),
        Column("luck", "Luck", stat.notation),
        *(order if is_roster else [Column("percentile", "Percentile", "integer")]),
    ]


def _build_stat_board(review: RoleReview, stat: Stat, *, is_roster: bool) -> Leaderboard:
    rows, noun = review.rows[stat.name].rename(BOUND_NAMES), PLAYER_NOUNS[stat.role]
    time = PLAYING_TIME[stat.role]
    if "best_rank" in rows:
        rows = rows.with_columns(ranks=pl.format("{} to {}", "best_rank", "worst_rank"))
    explanation = (
        "True level is what each would average over a very long season. Where two bars overlap, "
        "either player could be the better one."
        if is_roster
        else f"Talent is {stat.label} with the luck removed."
    )
    if not (has_estimates := rows["estimate"].count() > 0):
        explanation = f"There are too few {noun} to tell their level from their luck."
    elif len(review.leagues) > 1:
        explanation += " Each player is measured against his own league."
    return Leaderboard(
        section=noun.capitalize(),
        label=stat.label,
        title=f"{noun.capitalize()}: {stat.label}",
        explanation=explanation,
        rows=rows if is_roster else rows.drop_nulls("observed"),
        columns=[build_count_column(time), *_list_columns(stat, is_roster=is_roster)],
        key="estimate" if has_estimates else "observed",
        ascending=["ranks", *([] if stat.higher_is_better else ["observed", "estimate", "luck"])],
        time=time if rows[time].count() else None,
        groups={
            group: {
                "name": "this team" if is_roster else f"{league['name']} {noun}".strip(),
                "average": format_value(league[stat.name], stat.notation),
            }
            for group, league in sorted(review.leagues.items())
        },
        notes=() if is_roster else review.notes,
        role=stat.role,
    )


def list_talent_boards(review: RoleReview, *, is_roster: bool) -> Iterator[Leaderboard]:
    """Yield one table per stat, then the careers, which only the players' views show."""
    for stat in review.stats:
        yield _build_stat_board(review, stat, is_roster=is_roster)
    if review.careers.height and review.careers["season"].n_unique() > 1:
        stat = review.stats[0]
        yield Leaderboard(
            section="Career",
            label=stat.label,
            title=f"Career {stat.label}",
            rows=review.careers.rename(BOUND_NAMES).sort(
                "season", "trials", "player_id", descending=[False, True, False]
            ),
            columns=[
                Column("season", "Year", "integer"),
                Column("trials", "Trials", "integer"),
                *_list_columns(stat, is_roster=is_roster)[:2],
            ],
            role=stat.role,
        )
