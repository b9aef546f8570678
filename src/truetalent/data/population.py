"""The population: the players whom estimates are fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP, select_stints
from truetalent.errors import InsufficientDataError
from truetalent.options import check_integer, describe_seasons

# Each season of a league group has two populations: the players in the role, and the others.
POPULATION_KEYS = ["league_group", "season", "is_in_role"]


@dataclass(frozen=True)
class Population:
    """What determines the estimates. Every season and league group is fitted separately.

    Attributes:
        role: "batting" or "pitching".
        seasons: The seasons, where None stands for rows without one.
        leagues: League codes. Without any, each league group forms its own population.
        min_trials: The fewest trials of a player whom a one-season prior is fitted to.
    """

    role: str
    seasons: tuple[int | None, ...]
    leagues: tuple[str, ...] = ()
    min_trials: int | None = None

    def __post_init__(self) -> None:
        check_integer("population_min_trials", self.min_trials, 0)


def filter_leagues(stints: pl.DataFrame, leagues: Sequence[str]) -> pl.DataFrame:
    """Keep the stints of `leagues`, if there are any, and add `is_default_league`.

    Without `leagues`, a season's default is the main league group, if it has one.
    """
    is_main = pl.col("league_group") == MAIN_GROUP
    is_default = is_main | ~is_main.any().over("season")
    codes = [league.upper() for league in leagues]
    if not codes:
        return stints.with_columns(is_default_league=is_default)
    available = stints["league"].drop_nulls().unique().sort().to_list()
    if codes == ["MLB"] and "MLB" not in map(str.upper, available):
        return stints.filter(is_default).with_columns(is_default_league=True)
    for league in leagues:
        if league.upper() not in map(str.upper, available):
            advice = f"Choose from: {', '.join(available)}." if available else "Omit `league`."
            seasons = describe_seasons(stints["season"].unique().to_list()) or "the data"
            raise InsufficientDataError(f"League {league!r} has no rows in {seasons}. {advice}")
    is_selected = pl.col("league").str.to_uppercase().is_in(codes)
    return stints.filter(is_selected).with_columns(is_default_league=True)


def select_population_stints(dataset: Dataset, population: Population) -> pl.DataFrame:
    """Return the stints of the population's role, seasons and leagues."""
    stints = select_stints(dataset, population.role, population.seasons)
    return filter_leagues(stints, population.leagues)


def describe_leagues(lines: pl.DataFrame) -> str:
    """Return the lines' league codes, such as "AL/NL", or "" if they have none."""
    leagues = lines["league"].drop_nulls().unique()
    return "/".join(sorted({code for league in leagues for code in league.split("/")}))
