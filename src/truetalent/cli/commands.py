"""Every command: its API function, positional arguments and options."""

from dataclasses import dataclass

_LINE_TABLES = "batting pitching teams people appearances"
_VALUE_TABLES = f"{_LINE_TABLES} fielding outfield salaries"


@dataclass(frozen=True)
class Command:
    """`function` is "module:name" in `truetalent.api`; an argument ending in "?" is optional.

    `tables` are the built-in ones to start loading at once.
    """

    function: str
    summary: str
    options: str
    arguments: tuple[str, ...] = ()
    tables: str = _LINE_TABLES
    display_options: str = "format top output plot"


_FILES = "data column encoding"
_ROWS = "team player position min_trials sort"
_ESTIMATOR = "role stat method league population_min_trials"

COMMANDS = {
    "stats": Command(
        "stats:load_stats",
        "What did they do? What was read from my file?",
        f"season role stat league {_ROWS} {_FILES}",
    ),
    "talent": Command(
        "talent:estimate_talent",
        "Who is really best at this stat?",
        f"season {_ESTIMATOR} prior prior_by save_prior park_adjust sample_size repeats "
        f"regress_to seed interval {_ROWS} update {_FILES}",
    ),
    "spread": Command(
        "spread:estimate_spread",
        "How much of a stat is talent, and when can I trust it?",
        f"season {_ESTIMATOR} prior_by save_prior sample_size repeats regress_to seed "
        f"interval sort {_FILES}",
    ),
    "teams": Command(
        "teams:estimate_team_talent",
        "Which teams were lucky?",
        f"season league interval team sort {_FILES}",
    ),
    "simulate": Command(
        "simulate:simulate_season",
        "What could his season, or the league's, have looked like?",
        f"season {_ESTIMATOR} prior line prior_only pa innings draws seed interval update {_FILES}",
        ("name?",),
    ),
    "replacement": Command(
        "replacement:estimate_replacement_level",
        "Where is replacement level, by each definition?",
        "season role method:replacement league prior:replacement components share "
        f"population_min_trials:replacement interval sort {_FILES}",
    ),
    "war": Command(
        "war:compute_war",
        "How many wins was he worth, and how many were talent?",
        f"season role league replacement pitching_basis baseline career interval {_ROWS} {_FILES}",
        tables=_VALUE_TABLES,
    ),
    "project": Command(
        "project:project_season",
        "What will he do next?",
        f"season:project role stat method:project league pa innings ageing interval {_ROWS} "
        f"update {_FILES}",
    ),
    "backtest": Command(
        "backtest:run_backtest",
        "Why should I believe you?",
        f"season:backtest role stat method:project league projections by_season interval {_FILES}",
    ),
    "player": Command(
        "player:get_player_summary",
        "How good is he, and how sure are we?",
        f"season role stat interval update {_FILES}",
        ("name",),
        tables=_VALUE_TABLES,
    ),
    "compare": Command(
        "compare:compare_players",
        "Is the first really better than the second?",
        f"season {_ESTIMATOR} prior prior_by park_adjust interval update {_FILES}",
        ("first", "second"),
    ),
    "shrink": Command(
        "shrink:shrink_rates",
        "The same estimate, for any successes out of trials.",
        "successes trials mean standard_error method:shrink prior prior_by save_prior "
        "population_min_trials interval min_trials sort encoding",
        ("data",),
    ),
    "report": Command(
        "report:write_report",
        "Let me browse it all, in one HTML file.",
        f"output:report season role league interval {_FILES}",
        tables=_VALUE_TABLES,
        display_options="",
    ),
}
