"""Every option, defined once. A key is the Python parameter that receives the value."""

from collections.abc import Collection
from typing import Any

import click

from truetalent.stats.registry import ROLES, STAT_NAMES
from truetalent.talent.registry import ESTIMATORS, REGRESSION_TARGETS
from truetalent.value.replacement import REPLACEMENT_METHODS

type Settings = dict[str, Any]


def _define(metavar: str, description: str, **settings: Any) -> Settings:
    return {"metavar": metavar, "help": description, **settings}


def _define_flag(description: str) -> Settings:
    return {"is_flag": True, "help": description}


def _define_path(description: str, **settings: Any) -> Settings:
    return _define("FILE", description, type=click.Path(readable=False), **settings)


def _define_choice(description: str, choices: Collection[str]) -> Settings:
    # The API validates the value, so that both interfaces accept the same spellings.
    return _define(
        "NAME",
        f"{description}: {', '.join(choices)}.",
        shell_complete=lambda _context, _option, prefix: [
            c for c in choices if c.startswith(prefix)
        ],
    )


# "key:variant" gives one parameter another meaning in some commands.
OPTIONS: dict[str, Settings] = {
    "season": _define("YEARS", "2019 or 1900-2019. Default: the latest in the data."),
    "season:project": _define("YEARS", "Season or range to project. Default: the next one."),
    "season:backtest": _define("YEARS", "Projected seasons to score, such as 2015-2025."),
    "data": _define_path(
        "Your file, or a Lahman directory or SQLite file, in place of the built-in database. "
        "2024=FILE labels its season. Repeatable.",
        multiple=True,
    ),
    "column": _define("NAME=HEADER", "Map a column, as in ab=AtBats. Repeatable.", multiple=True),
    "encoding": _define("NAME", "Text encoding of your files, such as mac_roman."),
    "update": _define_path("Add a season in progress to each player's history.", multiple=True),
    "role": _define_choice("Default: what the stat or file implies", ROLES),
    "stat": _define_choice("Default: woba or fip", STAT_NAMES),
    "method": _define_choice("Default: the most accurate that the data supports", ESTIMATORS),
    "method:replacement": _define_choice("Default: all", REPLACEMENT_METHODS),
    "method:project": _define_choice("Default: multi-season", ("multi-season", "marcel")),
    "method:shrink": _define_choice("Default: beta-binomial", ("beta-binomial", "birnbaum")),
    "league": _define("CODE", "The population's league, such as AL or NNL.", multiple=True),
    "population_min_trials": _define(
        "N", "Fit the prior to players with at least N trials.", type=int
    ),
    "prior": _define("PRIOR", "fitted (default), daub, a --save-prior FILE, or parameters A,B,..."),
    "prior:replacement": _define("PRIOR", "The mixture's: daub (default), fitted, FILE or A,B,..."),
    "prior_by": _define(
        "COLUMN", "Vary the prior by a group or a number. Repeatable.", multiple=True
    ),
    "save_prior": _define_path("Write the fitted prior as JSON."),
    "park_adjust": _define_flag("Neutralize the park in both observed and estimate."),
    "sample_size": _define("N", "birnbaum: trials per subsample. Default: 20.", type=int),
    "repeats": _define("N", "birnbaum: simulate N subsamples, not their exact limit.", type=int),
    "regress_to": _define_choice("birnbaum: the mean", REGRESSION_TARGETS),
    "interval": _define("MASS", "Probability mass of every interval. Default: 0.8.", type=float),
    "seed": _define("N", "Seed of the simulation. Default: 0.", type=int),
    "team": _define("TEAM", "Show only this team, by code or name.", multiple=True),
    "player": _define("NAME", "Show only this player, by name or identifier.", multiple=True),
    "position": _define("CODE", "Show only this position: C, SS, OF, P, ...", multiple=True),
    "min_trials": _define("N", "Show only rows with at least N trials.", type=int),
    "sort": _define("COLUMN", "Best first by COLUMN; COLUMN:asc or :desc sets the order."),
    "pa": _define("N", "Plate appearances, in place of the player's own.", type=int),
    "innings": _define("N", "Innings, in place of the pitcher's own.", type=float),
    "line": _define("COUNTS", "A hypothetical line: ab=90,h=30,doubles=5,hr=4,bb=10."),
    "prior_only": _define_flag("Simulate a player who is known only through the prior."),
    "draws": _define("N", "Simulated seasons per player. Default: 10,000; league: 200.", type=int),
    "components": _define("N", "The mixture's component count. Default: 3.", type=int),
    "population_min_trials:replacement": _define(
        "N", "Keep players with at least N at-bats (pitchers: outs). Default: 11.", type=int
    ),
    "share": _define("SHARE", "The heuristic's share of the mean. Default: 0.8.", type=float),
    "replacement": _define_choice("Default: standard", REPLACEMENT_METHODS),
    "pitching_basis": _define_choice("Default: fip", ("fip", "runs-allowed")),
    "baseline": _define_path("A single team's league: its lines, or lahman.", multiple=True),
    "career": _define_flag("Sum each player's seasons."),
    "ageing": _define_flag("Show the ageing curves by event."),
    "by_season": _define_flag("Score each season separately."),
    "projections": _define_path("Also score these projections. Repeatable.", multiple=True),
    "successes": _define("COLUMN", "Column of successes."),
    "trials": _define("COLUMN", "Column of trials."),
    "mean": _define("COLUMN", "Column of means, in place of successes."),
    "standard_error": _define("COLUMN", "Column of the means' standard errors."),
    "output:report": _define_path("The HTML file. Default: report.html."),
    "format": {
        "type": click.Choice(["table", "csv", "json"], case_sensitive=False),
        "help": "csv and json give every row at full precision.",
    },
    "top": _define("N", "Rows in the table. Default: 20.", type=click.IntRange(min=1)),
    "output": _define_path("Write every row as .csv, .json, .xlsx or .parquet."),
    "plot": _define_path("Write the chart as .png, .svg or .pdf."),
}


def build_option(key: str) -> click.Option:
    """Return the option for a key of `OPTIONS`."""
    flag = "--" + key.partition(":")[0].replace("_", "-")
    return click.Option([flag], **OPTIONS[key])
