"""Every command: its API function, positional arguments and options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """`function` is a public name of `truetalent`; an argument ending in "?" is optional."""

    function: str
    summary: str
    options: str
    arguments: tuple[str, ...] = ()
    display_options: str = "format top output plot"


_FILES = "data column encoding"
_ROWS = "team player position min_trials sort"
_ESTIMATOR = "role stat method league population_min_trials"

COMMANDS = {
    "stats": Command(
        "load_stats",
        "What did they do? What was read from my file?",
        f"season role stat league career peak {_ROWS} update {_FILES}",
    ),
    "talent": Command(
        "estimate_talent",
        "Who is really best at this stat?",
        f"season {_ESTIMATOR} prior prior_by save_prior park_adjust sample_size repeats "
        f"regress_to seed look_ahead career peak interval {_ROWS} update {_FILES}",
    ),
    "spread": Command(
        "estimate_spread",
        "How much of a stat is talent, and when can I trust it?",
        f"season {_ESTIMATOR} prior_by save_prior sample_size repeats regress_to seed "
        f"interval sort {_FILES}",
    ),
    "teams": Command(
        "estimate_team_talent",
        "Which teams were lucky?",
        f"season method league interval team sort {_FILES}",
    ),
    "simulate": Command(
        "simulate_season",
        "What could his season, or the league's, have looked like?",
        f"season {_ESTIMATOR} prior line prior_only pa innings draws seed look_ahead "
        f"playing_time blend blend_weight interval update {_FILES}",
        ("name?",),
    ),
    "replacement": Command(
        "estimate_replacement_level",
        "Where is replacement level, by each definition?",
        "season role method league prior components share "
        f"population_min_trials baseline interval sort {_FILES}",
    ),
    "war": Command(
        "compute_war",
        "How many wins was he worth, and how many were talent?",
        f"season role league replacement pitching_basis baseline look_ahead career peak "
        f"interval {_ROWS} update {_FILES}",
    ),
    "project": Command(
        "project_season",
        "What will he do next?",
        "season role stat method league pa innings playing_time blend blend_weight ageing "
        f"interval {_ROWS} update {_FILES}",
    ),
    "auction": Command(
        "compute_auction_values",
        "What should I bid for him in my fantasy league?",
        "season method league playing_time blend blend_weight teams budget hitter_share roster "
        f"categories points seed interval team player position sort update {_FILES}",
    ),
    "backtest": Command(
        "run_backtest",
        "Why should I believe you?",
        f"season role stat method league projections by by_season interval {_FILES}",
    ),
    "player": Command(
        "get_player_summary",
        "How good is he, and how sure are we?",
        f"season role stat look_ahead interval update {_FILES}",
        ("name",),
    ),
    "compare": Command(
        "compare_players",
        "Is the first really better than the second?",
        f"season {_ESTIMATOR} prior prior_by park_adjust look_ahead "
        f"playing_time blend blend_weight interval update {_FILES}",
        ("first", "second"),
    ),
    "shrink": Command(
        "shrink_rates",
        "The same estimate, for any successes out of trials.",
        "successes trials mean standard_error method prior prior_by save_prior "
        "population_min_trials interval min_trials sort encoding",
        ("data",),
    ),
    "download": Command(
        "download_data", "Get the latest season and play-by-play data.", "season remove"
    ),
    "report": Command(
        "write_report",
        "Let me browse it all, in one HTML file.",
        f"output season role league prior baseline look_ahead interval update {_FILES}",
        display_options="",
    ),
}
