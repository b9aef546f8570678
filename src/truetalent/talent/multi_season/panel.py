"""One league group's player-seasons as the model's observations and covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, NamedArrays, divide
from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import USER_PREFIX, build_lines, join_left, match_seasons, select_stints
from truetalent.data.schema import PLAYER_SEASON
from truetalent.data.season_progress import lists_whole_league, measure_progress, represents_league
from truetalent.roles import COUNTS, get_other_role
from truetalent.talent.multi_season.imputed_stages import discount_imputed_stages
from truetalent.talent.multi_season.league_rates import (
    LOOKBACK_SEASONS,
    LeagueIndex,
    StageCounts,
    count_stages,
    extract_counts,
)
from truetalent.talent.multi_season.player_covariates import build_profile, build_usage
from truetalent.talent.multi_season.stage_spread import estimate_talent_sd
from truetalent.talent.multi_season.team_context import measure_context

_INFORMATIVE_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Panel:
    """Lines sorted by player and season, with arrays that have one column per line.

    `counts` are the regular season's. `stages` and `total_trials` add the postseason.
    `progress` is the share of each
    season that has been played.
    """

    role: str
    first_season: int
    lines: pl.DataFrame
    player_index: IntArray
    league: LeagueIndex
    counts: NamedArrays
    stages: StageCounts
    total_trials: FloatArray
    talent_sd: FloatArray
    context: NamedArrays
    progress: FloatArray

    @cached_property
    def profile(self) -> tuple[FloatArray, NamedArrays]:
        """Each line's age, and its covariates of build, handedness, origin and position."""
        return build_profile(self)

    @cached_property
    def usage(self) -> NamedArrays:
        """Each line's covariates of how the player was used."""
        return build_usage(self)

    @cached_property
    def full_time(self) -> FloatArray:
        """Each whole season's unit of playing time: the mean trials, weighted by trials."""
        unit = self.league.average_seasons(self.counts["trials"], self.counts["trials"])
        return np.where(self.progress < 1, np.roll(unit, 1), unit)

    @cached_property
    def is_informative(self) -> BoolArray:
        """Whether a season's lines have enough of each stage (stages by seasons) to be a sample.

        Where an update lacks a stage, only the postseason and a few odd lines reveal it.
        """
        totals = np.array([self.league.sum_seasons(row) for row in self.stages.trials])
        return np.asarray(
            totals
            >= _INFORMATIVE_SHARE * self.stages.reach * self.league.sum_seasons(self.total_trials)
        )

    @cached_property
    def shares(self) -> FloatArray:
        """Each line's trials in units of `full_time`, prorated in a season in progress."""
        unit = self.full_time * self.progress
        return divide(self.counts["trials"], unit[self.league.season_index])


def _select_group(
    dataset: Dataset, table_name: str, league_group: str, seasons: range
) -> pl.DataFrame:
    """Return a league group's stints, with each season's index in `seasons`."""
    return (
        select_stints(dataset, table_name, seasons)
        .drop(f"^{USER_PREFIX}.*$")
        .filter(league_group=league_group)
        .with_columns(season_index=pl.col("season") - seasons.start)
    )


def _find_league(dataset: Dataset, lines: pl.DataFrame, role: str, seasons: range) -> LeagueIndex:
    reference = np.arange(len(seasons))
    if dataset.season_in_progress in seasons[1:] and not lists_whole_league(dataset, role):
        reference -= np.array(seasons) == dataset.season_in_progress
    index, is_in_role = lines["season_index"].to_numpy(), lines["is_in_role"].to_numpy()
    return LeagueIndex(index, is_in_role, reference, represents_league(dataset, role))


def _add_postseason(lines: pl.DataFrame, postseason: pl.DataFrame, role: str) -> pl.DataFrame:
    totals = postseason.group_by(PLAYER_SEASON).agg(pl.col(*COUNTS[role]).sum())
    joined = lines.join(totals, on=PLAYER_SEASON, how="left", maintain_order="left")
    return joined.select(
        pl.col(name) + pl.col(f"{name}_right").fill_null(0) for name in COUNTS[role]
    )


def _average_context(
    stints: pl.DataFrame, other_stints: pl.DataFrame, lines: pl.DataFrame, role: str
) -> dict[str, FloatArray]:
    """Return the context of each line: that of its stints, weighted by trials."""
    stints = stints.join(
        lines.select(*PLAYER_SEASON, "is_in_role", "player_index").with_row_index(),
        on=PLAYER_SEASON,
        maintain_order="left",
    )
    trials = extract_counts(stints, role)["trials"]
    stints, trials = stints.with_columns(trials=trials).filter(trials > 0), trials[trials > 0]
    index = stints["index"].to_numpy()
    share = trials / np.bincount(index, trials)[index]
    covariates = measure_context(stints, other_stints.with_columns(is_in_role=True), role)
    return {
        name: np.bincount(index, share * values, lines.height).astype(float)
        for name, values in covariates.items()
    }


def _add_player_facts(
    dataset: Dataset, lines: pl.DataFrame, role: str, seasons: range
) -> pl.DataFrame:
    """Add what the covariates read from other tables, null where those have no row."""
    people = dataset.get_table("people").unique("player_id", keep="first")
    traits = ("birth_month", "height", "weight", "bats", "throws", "birth_country")
    lines = join_left(lines, people.select("player_id", *traits), ["player_id"])
    totals: dict[str, dict[str, pl.Expr]] = {"awards": {"awards": pl.len()}}
    if role == "batting":
        totals["appearances"] = {"field_starts": pl.sum("gs")}
    else:
        assists, putouts = (
            (pl.col(name) * (pl.col("position") == "P")).sum() for name in ("a", "po")
        )
        totals["fielding"] = {"assists": assists, "putouts": putouts}
    for table_name, columns in totals.items():
        table = dataset.get_table(table_name).filter(match_seasons(seasons))
        sums = table.group_by(PLAYER_SEASON).agg(**columns).cast(dict.fromkeys(columns, pl.Float64))
        lines = join_left(lines, sums, PLAYER_SEASON)
    return lines


@memoize
def build_panel(
    dataset: Dataset, role: str, league_group: str, first_season: int, last_season: int
) -> Panel:
    """Return the panel whose values are complete from `first_season` to `last_season`."""
    seasons = range(first_season - LOOKBACK_SEASONS + 1, last_season + 1)
    dataset, other_role = dataset.get_imputed(), get_other_role(role)
    stints, other_stints, postseason = (
        _select_group(dataset, table_name, league_group, seasons)
        for table_name in (role, other_role, f"{role}_postseason")
    )
    lines = (
        _add_player_facts(dataset, build_lines(dataset, stints, role), role, seasons)
        .sort(PLAYER_SEASON)
        .with_columns(player_index=pl.col("player_id").rle_id().cast(pl.Int64))
    )
    league = _find_league(dataset, lines, role, seasons)
    stages = count_stages(
        extract_counts(_add_postseason(lines, postseason, role), role), role, league
    )
    total_trials, is_imputed = stages.trials.max(axis=0), np.zeros(lines.height, dtype=bool)
    if imputation := dataset.imputations.get(role):
        is_imputed = (lines["season"] == dataset.list_seasons(role)[-1]).to_numpy()
        stages = discount_imputed_stages(stages, imputation, lines["player_id"], is_imputed, role)
    return Panel(
        role,
        seasons.start,
        lines,
        lines["player_index"].to_numpy(),
        league,
        extract_counts(lines, role),
        stages,
        total_trials,
        estimate_talent_sd(stages, league, role, is_imputed),
        _average_context(stints, other_stints, lines, role),
        np.array([measure_progress(dataset, season) for season in seasons]),
    )
