"""The table of `war`, and notes on what a valuation omitted or substituted."""

import polars as pl

from truetalent.api.common.options import describe_seasons, join_title
from truetalent.api.common.selection import describe_leagues
from truetalent.api.valuation.frame import Valuation
from truetalent.lines import MAIN_GROUP
from truetalent.output.table import Column
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.schema import PLAYING_TIME
from truetalent.stats.environment import ENVIRONMENT_KEYS
from truetalent.value.runs import COMPONENTS
from truetalent.value.salaries import compute_cost_per_win
from truetalent.value.wins import RUN_COLUMNS

_REQUIREMENTS = {
    "batting_runs": "AB, H, 2B, 3B, HR and BB",
    "baserunning_runs": "SB or GIDP",
    "fielding_runs": "Lahman's Fielding table",
    "position_runs": "positions",
    "pitching_runs": "IP with R or ER",
}
_RUN_LABELS = ("Bat", "Run", "Fld", "Pos", "Pit", "Repl")
# A whole league has players with far less than this share of the leader's playing time.
_LEADERS_ONLY_SHARE = 0.25


def describe_requirement(valuation: Valuation, component: str) -> str:
    """Return the input that a component needs, such as "needs SB or GIDP"."""
    return f"needs {_REQUIREMENTS[component]}" + ", in the baseline too" * bool(
        valuation.options.baseline
    )


def describe_absent_components(valuation: Valuation, rows: pl.DataFrame) -> list[str]:
    """Return notes on the components that are null in all of `rows`, or in some."""
    absent, incomplete = [], []
    for role in valuation.options.roles:
        for name in COMPONENTS[role]:
            label = name.removesuffix("_runs")
            if rows[name].count() == 0:
                absent.append(f"{label} ({describe_requirement(valuation, name)})")
            elif null_count := rows[name].null_count():
                incomplete.append(f"{label} in {null_count:,}")
    notes = [f"Absent components: {'; '.join(absent)}."] * bool(absent)
    if incomplete:
        notes.append(f"Unrecorded and omitted: {', '.join(incomplete)} of {rows.height:,} lines.")
    if unestimated := rows["war"].count() - rows["talent_war"].count():
        notes.append(f"{unestimated:,} lines have no talent WAR: a prior needs 2 players.")
    return notes


def _describe_role(valuation: Valuation, role: str) -> list[str]:
    options, notes = valuation.options, []
    environment = valuation.baselines[role].environment.join(
        valuation.rows, on=ENVIRONMENT_KEYS, how="semi", nulls_equal=True
    )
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
    if valuation.single_team_seasons:
        seasons = describe_seasons(valuation.single_team_seasons)
        notes.append(
            "A single team or a few players are not a league, so runs are above the file's "
            "average and there is no "
            f"WAR{seasons and ' in ' + seasons}. Give the league's lines as --baseline FILE, or "
            "--baseline lahman for MLB."
        )
    return notes


def describe_cost(rows: pl.DataFrame) -> list[str]:
    """Return a note on the cost of a win among player-seasons that have salaries."""
    cost = rows.select(compute_cost_per_win()).item()
    seasons = describe_seasons(rows.drop_nulls("salary")["season"].unique().to_list())
    if cost is None:
        return []
    return [
        f"Salary above the minimum per win{seasons and ' in ' + seasons}, for these players: "
        f"{cost:,.0f}. See --sort cost_per_win."
    ]


def list_columns(
    rows: pl.DataFrame, sort: str | None, season_count: int, *, career: bool
) -> tuple[Column, ...]:
    """Return the displayed columns. A sort by cost shows salaries in place of the components."""
    has_wins = rows["war"].count() > 0
    components = [
        Column(name, label, "integer" if has_wins else "tenths")
        for name, label in zip(RUN_COLUMNS, _RUN_LABELS, strict=True)
    ]
    if (sort or "").lower().startswith(("cost_per_win", "salary")):
        components = [
            Column("salary", "Salary", "money"),
            Column("cost_per_win", "Per win", "money"),
        ]
    return (
        Column("name", "Player"),
        *[Column("first_season", "From", "integer", is_optional=True)] * career,
        *[Column("season", "To" if career else "Year", "integer")] * (season_count > 1),
        *[Column("team", "Team", is_optional=True)] * (not career),
        *components,
        *[Column("runs_above_average", "Total", "tenths")] * (not has_wins),
        Column("war", "WAR", "tenths"),
        Column("talent_war", "Talent", "tenths"),
        Column("talent_war_lower", "Low", "tenths"),
        Column("talent_war_upper", "High", "tenths"),
    )


def describe_population(valuation: Valuation, rows: pl.DataFrame) -> str:
    """Return the league that the rows are valued against."""
    context = valuation.context
    if context.dataset.source == context.league.source == BUILTIN_SOURCE:
        return f"{describe_leagues(rows)} players, each league on its own baseline"
    seasons = describe_seasons(list(context.sources.values()))
    return join_title(f"the lines of {context.league.source}", seasons)
