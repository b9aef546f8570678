"""What a valuation omitted or substituted."""

import polars as pl

from truetalent.api.options import describe_seasons
from truetalent.api.war_frame import Valuation
from truetalent.lines import MAIN_GROUP
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.schema import PLAYING_TIME
from truetalent.value.runs import COMPONENTS

REQUIREMENTS = {
    "batting_runs": "AB, H, 2B, 3B, HR and BB",
    "baserunning_runs": "SB or GIDP",
    "fielding_runs": "Lahman's Fielding table",
    "position_runs": "positions",
    "pitching_runs": "IP with R or ER",
}
# A whole league has players with far less than this share of the leader's playing time.
_LEADERS_ONLY_SHARE = 0.25


def describe_absent_components(valuation: Valuation, rows: pl.DataFrame) -> list[str]:
    """Return notes on the components that are null in all of `rows`, or in some."""
    absent, incomplete = [], []
    for role in valuation.options.roles:
        for name in COMPONENTS[role]:
            label = name.removesuffix("_runs")
            if rows[name].count() == 0:
                absent.append(f"{label} (needs {REQUIREMENTS[name]})")
            elif null_count := rows[name].null_count():
                incomplete.append(f"{label} in {null_count:,}")
    notes = [f"Absent components: {'; '.join(absent)}."] * bool(absent)
    if incomplete:
        notes.append(f"Unrecorded and omitted: {', '.join(incomplete)} of {rows.height:,} lines.")
    if unestimated := rows["war"].count() - rows["talent_war"].count():
        notes.append(f"{unestimated:,} lines have no talent WAR: a prior needs 2 players.")
    return notes


def _describe_role(valuation: Valuation, role: str) -> list[str]:
    environment, options = valuation.baselines[role].environment, valuation.options
    notes = []
    substituted = environment.filter(pl.col("replacement_method") != options.replacement)
    if substituted.height and valuation.has_league:
        groups = substituted.group_by("league_group").agg("season").sort("league_group")
        names = (
            f"{'' if group == MAIN_GROUP else group} {describe_seasons(seasons)}".strip()
            for group, seasons in groups.iter_rows()
        )
        notes.append(
            f"The standard {role} level is used where the data is too small for the "
            f"{options.replacement} level: {', '.join(names) or 'all rows'}."
        )
    is_fip = role == "pitching" and options.pitching_basis == "fip"
    if is_fip and (environment["fip_constant"].is_null() & (environment["league_ra9"] > 0)).any():
        notes.append("Where HR, BB or SO are unrecorded, pitching is valued by runs allowed.")
    time = pl.col(PLAYING_TIME[role])
    league = valuation.context.league
    if valuation.has_league and league.source != BUILTIN_SOURCE:
        is_leaders = league.get_table(role).select(time.min() > _LEADERS_ONLY_SHARE * time.max())
        if is_leaders.item():
            notes.append(
                f"{league.source} has no part-time {role} lines. If it lists only leaders, their "
                "average is above the league's: give the whole league as --baseline."
            )
    return notes


def describe_valuation(valuation: Valuation) -> list[str]:
    """Return notes on the baseline behind the rows."""
    notes = [note for role in valuation.baselines for note in _describe_role(valuation, role)]
    if not valuation.has_league:
        notes.append(
            "A single team is not a league, so runs are above the file's average and there is no "
            "WAR. Give the league's lines as --baseline FILE, or --baseline lahman for MLB."
        )
    return notes
