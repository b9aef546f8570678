"""Every parameter of the commands, described once for both `help()` and `--help`.

The command line's help imports this module, so it imports no NumPy.
"""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from truetalent.roles import ROLES
from truetalent.stats.registry import BUILTIN_STAT_NAMES


class Parameter(NamedTuple):
    """`metavar` is the flag's value, or "" for a switch. `python` is appended in docstrings."""

    metavar: str
    description: str
    python: str = ""
    choices: Sequence[str] = ()
    is_repeatable: bool = False

    def describe(self) -> str:
        """Return the description, with the choices."""
        return self.description.format(", ".join(self.choices))


# The `metavar` of a switch that turns off a default, and whose flag starts with "no".
NEGATED = "no"
_define_list = partial(Parameter, is_repeatable=True)
_LIST = "One or a list."
_SOURCE = "Also a frame, a result, a `Dataset`, or a list or {season: source} mapping."
_TALENT_METHODS = ("birnbaum", "beta-binomial", "dirichlet", "multivariate", "multi-season")
_LEVELS = ("mixture", "pooled", "heuristic", "roster", "standard")
_PROJECTION_METHODS = ("multi-season", "marcel")

# "name:function" gives a parameter another meaning in one function.
# fmt: off
PARAMETERS = {
    "season": Parameter(
        "YEARS", "2019, 1900-2019 or 1998,2001. Default: the latest; for a named player, his last.",
        "An integer, a string or an iterable of years."),
    "season:project_season": Parameter("YEARS", "Season or range to project. Default: the next."),
    "season:run_backtest": Parameter(
        "YEARS", "Projected seasons to score, such as 2015-2025. Default: the last 11."),
    "season:get_player_summary": Parameter(
        "YEARS", "The season at which the career ends, or a range. Default: the whole career."),
    "season:compare_players": Parameter("YEARS", "One season, or one for each: 1927,2022."),
    "data": _define_list(
        "FILE", "Your file, or a Lahman directory or SQLite file, in place of the built-in "
        "database. 2024=FILE labels its season.", _SOURCE),
    "data:shrink_rates": Parameter("FILE", "Any table.", "A path, a frame or a result."),
    "column": _define_list(
        "NAME=HEADER", "Map a column of your files, as in ab=AtBats.", "Also a mapping."),
    "encoding": Parameter("NAME", "Text encoding of your files, such as mac_roman."),
    "update": _define_list("FILE", "A season in progress, or mlb to request it.", _SOURCE),
    "name": Parameter("NAME", "The player's name or identifier."),
    "first": Parameter("NAME", "A player's name or identifier, which may end in a season."),
    "second": Parameter("NAME", "The player to compare him with, in the same form."),
    "role": Parameter("NAME", "{}. Default: what the stat, player or file implies.", "", ROLES),
    "stat": _define_list(
        "NAME", "{}, or an alias such as K%. Default: woba or fip.",
        "One or a list; `register_stat` adds others.", BUILTIN_STAT_NAMES),
    "stat:run_backtest": _define_list(
        "NAME", "The stats or counts to score, or all. Default: woba, fip and playing time."),
    "method": Parameter(
        "NAME", "{}. Default: the most accurate that the data supports.",
        "Also a `TalentEstimator`.", _TALENT_METHODS),
    "method:estimate_replacement_level": Parameter("NAME", "{}. Default: all.", _LIST, _LEVELS),
    "method:project_season": Parameter("NAME", "{}. Default: the first.", "", _PROJECTION_METHODS),
    "method:run_backtest": Parameter("NAME", "Show one of: {}.", "", _PROJECTION_METHODS),
    "method:shrink_rates": Parameter(
        "NAME", "{}. Default: the first.", "", ("adaptive", "beta-binomial", "birnbaum")),
    "league": _define_list("CODE", "The population's league, such as AL or NNL.", _LIST),
    "population_min_trials": Parameter("N", "Fit the prior to rows with at least N trials."),
    "population_min_trials:estimate_replacement_level": Parameter(
        "N", "Keep players with at least N at-bats (pitchers: outs). Default: 11."),
    "prior": Parameter(
        "PRIOR", "fitted (default), daub, a file from `save_prior`, or parameters A,B,...",
        "Also a `Prior` or a sequence of numbers."),
    "prior:estimate_replacement_level": Parameter(
        "PRIOR", "The mixture's: daub (default), fitted, a prior file, or parameters A,B,..."),
    "prior_by": _define_list("COLUMN", "Vary the prior by a group or a number.", _LIST),
    "save_prior": Parameter("FILE", "Write the fitted prior as JSON."),
    "park_adjust": Parameter("", "Neutralize the park in both observed and estimate."),
    "sample_size": Parameter("N", "birnbaum: trials per subsample. Default: 20."),
    "repeats": Parameter("N", "birnbaum: simulate N subsamples, not their exact limit."),
    "regress_to": Parameter(
        "NAME", "birnbaum: the mean, one of {}.", "",
        ("solved", "weighted", "unweighted", "talent-weighted")),
    "interval": Parameter("MASS", "Probability mass of every interval. Default: 0.8."),
    "seed": Parameter("N", "Seed of the simulation. Default: 0."),
    "team": _define_list("TEAM", "Show only this team, by code or name.", _LIST),
    "player": _define_list("NAME", "Show only this player, by name or identifier.", _LIST),
    "position": _define_list("CODE", "Show only this position: C, SS, OF, P, ...", _LIST),
    "min_trials": Parameter("N", "Show only rows with at least N trials."),
    "sort": Parameter("COLUMN", "Best first by COLUMN; COLUMN:asc or :desc sets the order."),
    "pa": Parameter("N", "Plate appearances, in place of the player's own."),
    "innings": Parameter("INNINGS", "Innings, in place of the pitcher's own."),
    "line": Parameter(
        "COUNTS", "A hypothetical line: ab=90,h=30,doubles=5,hr=4,bb=10.", "Also a mapping."),
    "prior_only": Parameter("", "Simulate a player who is known only through the prior."),
    "draws": Parameter("N", "Simulated seasons per player. Default: 10,000; league: about 200."),
    "components": Parameter("N", "The mixture's component count. Default: 3."),
    "share": Parameter("SHARE", "The heuristic's share of the mean. Default: 0.8."),
    "replacement": Parameter("NAME", "The level: {}. Default: standard.", "", _LEVELS),
    "pitching_basis": Parameter("NAME", "{}. Default: fip.", "", ("fip", "runs-allowed")),
    "baseline": _define_list("FILE", "A partial file's league: its lines, or lahman.", _SOURCE),
    "career": Parameter("", "Combine each player's seasons, by default all of them."),
    "peak": Parameter("N", "Combine each player's best N consecutive seasons."),
    "look_ahead": Parameter(
        NEGATED, "Estimate each season from nothing later, not from the whole career.",
        "That is `look_ahead=False`."),
    "method:estimate_team_talent": Parameter(
        "NAME", "{}. Default: runs, where they are known.", "", ("runs", "palmer-tango")),
    "by": Parameter("NAME", "Split the scores by: {}.", "", ("age", "playing-time", "quality")),
    "playing_time": _define_list(
        "FILE", "Players' PA or IP, and optionally team, position, GS and SV. 0 is inactive.",
        "Also a frame."),
    "blend": _define_list("FILE", "Average with another system's projections.", "Also a frame."),
    "blend_weight": Parameter("SHARE", "The share of `blend` in the average. Default: 0.5."),
    "teams": Parameter("N", "Teams in the fantasy league. Default: 12."),
    "budget": Parameter("N", "Each team's dollars. Default: 260."),
    "hitter_share": Parameter("SHARE", "The hitters' share of the dollars. Default: 0.68."),
    "roster": Parameter(
        "SLOTS", "Default: C=2,1B=1,2B=1,3B=1,SS=1,MI=1,CI=1,OF=5,UTIL=1,P=9.", "Also a mapping."),
    "categories": Parameter("STATS", "Rotisserie categories, as in hr,obp,sv. Default: 5x5."),
    "points": Parameter("POINTS", "Score a points league, as in hr=4,so=-1.", "Also a mapping."),
    "season:compute_auction_values": Parameter("YEARS", "Season to project. Default: the next."),
    "method:compute_auction_values": Parameter(
        "NAME", "{}. Default: the first.", "", _PROJECTION_METHODS),
    "season:download_data": Parameter(
        "YEARS", "Seasons to get, such as 2000-2026. Default: enough to project the next."),
    "remove": Parameter("", "Delete the downloads and the cache."),
    "ageing": Parameter("", "Show the ageing curves by event in place of the players."),
    "by_season": Parameter("", "Score each season separately."),
    "projections": _define_list(
        "FILE", "Also score these projections, on their players only.", "Also a frame or result."),
    "successes": Parameter("COLUMN", "Column of successes."),
    "trials": Parameter("COLUMN", "Column of trials."),
    "mean": Parameter("COLUMN", "Column of means, in place of successes."),
    "standard_error": Parameter("COLUMN", "Column of the means' standard errors."),
    "output:write_report": Parameter("FILE", "The HTML file. Default: report.html."),
    "output": Parameter("FILE", "Write every row as .csv, .json, .xlsx or .parquet."),
    "plot": Parameter("FILE", "Write the chart as .png, .svg or .pdf."),
    "top": Parameter("N", "Rows in the table and a ranked chart. Default: 20."),
    "format": Parameter(
        "NAME", "{}. The last two give every row at full precision.", "", ("table", "csv", "json")),
}
# fmt: on


def get_parameter(name: str, function_name: str) -> Parameter:
    """Return the parameter `name` as the function has it."""
    return PARAMETERS.get(f"{name}:{function_name}") or PARAMETERS[name]


def document_parameters[F: Callable[..., Any]](function: F) -> F:
    """Append the description of each parameter to the docstring of `function`."""
    entries = []
    for name in inspect.signature(function).parameters:
        parameter = get_parameter(name, function.__name__)
        text = f"{name}: {parameter.describe()} {parameter.python}"
        entries.append(textwrap.fill(text, 88, initial_indent="    ", subsequent_indent="        "))
    function.__doc__ = "\n".join((inspect.getdoc(function) or "", "", "Parameters:", *entries))
    return function
