"""Team talent from runs and wins or from wins alone, and home field as a multiplier of the odds."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.data.dataset import Dataset
from truetalent.data.lines import select_stints, sum_recorded_rows
from truetalent.data.population import filter_leagues
from truetalent.data.schema import TEAM_SEASON, conform_table
from truetalent.errors import InsufficientDataError
from truetalent.inference.sample import Sample
from truetalent.inference.subsampling import BirnbaumPrior
from truetalent.stats.base_runs import compute_base_runs
from truetalent.stats.columns import build_column, get_input_column
from truetalent.stats.environment import ENVIRONMENT_KEYS, add_environment, derive_environment
from truetalent.stats.formulas import Line, list_inputs
from truetalent.talent.posterior import ESTIMATE_COLUMNS

# David Smyth and Patriot's Pythagenpat: the exponent is runs per game to this power.
_PYTHAGENPAT_POWER = 0.287
_LINEUP_SIZE = 9
TEAM_METHODS = ("runs", "palmer-tango")
# Wins above the Pythagorean expectation: their weight, the best for the next season in 1961-2014,
# and their share of the variance of a team's luck.
_WIN_LUCK_WEIGHT, _WIN_LUCK_SHARE = 0.2, 0.4
TEAM_SPREAD_COLUMNS = (
    "sd_observed",
    "sd_luck",
    "sd_talent",
    "sd_talent_lower",
    "sd_talent_upper",
    "prior_games",
)


def _fit_team_prior(wins: FloatArray, games: FloatArray) -> tuple[BirnbaumPrior, Sample]:
    """Subtract the variance of coin flips from that of the standings. No subsampling is needed."""
    sample, mean = Sample.from_counts(wins, games), float(wins.sum() / games.sum())
    observed, harmonic_games = float(sample.values.var(ddof=1)), 1 / float((1 / games).mean())
    luck = 0.25 / harmonic_games
    variance = max(observed, luck)
    standard_error = variance * float(np.sqrt(2 / (len(wins) - 1)))
    # In a whole league the mean is exactly .500.
    mean_variance = 0.0 if np.isclose(mean, 0.5) else variance / len(wins)
    return BirnbaumPrior(
        observed, luck, standard_error, harmonic_games, mean, mean_variance, ()
    ), sample


def _build_home_field_columns() -> dict[str, pl.Expr]:
    """Return K and P where the home odds are P * K and the road odds P / K.

    `sd_luck_home_corrected` is the luck SD between equal teams at the season's mean multiplier.
    """
    home = pl.col("home_wins") / pl.col("home_losses")
    road = pl.col("road_wins") / pl.col("road_losses")
    is_defined = (home * road).is_finite() & (home * road > 0)
    multiplier = pl.when(is_defined).then((home / road).sqrt())
    mean = multiplier.mean().over("season")
    return {
        "home_multiplier": multiplier,
        "neutral_odds": pl.when(is_defined).then((home * road).sqrt()),
        "sd_luck_home_corrected": pl.col("sd_luck") * 2 * mean.sqrt() / (1 + mean),
    }


def _build_expected_wins() -> pl.Expr:
    """Return the wins that runs scored and allowed imply."""
    games, runs, allowed = pl.col("wins") + pl.col("losses"), pl.col("runs"), pl.col("runs_allowed")
    exponent = ((runs + allowed) / games) ** _PYTHAGENPAT_POWER
    return (games / (1 + (allowed / runs) ** exponent)).fill_nan(None)


def _estimate_league(teams: pl.DataFrame, method: str | None, interval: float) -> pl.DataFrame:
    """Add estimates to the teams of one season and league group, where two have decisions."""
    has_games = (pl.col("wins") + pl.col("losses") > 0).fill_null(False)
    played = teams.filter(has_games)
    if played.height < 2:
        return teams
    wins, losses = played.select("wins", "losses").cast(pl.Float64).to_numpy().T
    games, expected = wins + losses, played.select(_build_expected_wins()).to_series().to_numpy()
    prior, sample = _fit_team_prior(wins, games)
    spread = asdict(prior.summarize_spread(sample, interval)).values()
    has_runs = not np.isnan(expected).any()
    if method == "runs" and not has_runs:
        raise InsufficientDataError(
            '`method="runs"` needs every team\'s runs scored and allowed. '
            'Use `method="palmer-tango"`.'
        )
    method = method or ("runs" if has_runs else "palmer-tango")
    if method == "runs":
        weighted = expected + _WIN_LUCK_WEIGHT * (wins - expected)
        # Less luck is worth more games.
        scale = 1 / (1 - _WIN_LUCK_SHARE * (1 - _WIN_LUCK_WEIGHT**2))
        weighted = (weighted + games * (wins - weighted).sum() / games.sum()).clip(0, games)
        prior, sample = _fit_team_prior(scale * weighted, scale * games)
    posterior = prior.update(sample)
    values = (wins / games, posterior.mean, *posterior.compute_interval(interval))
    played = played.with_columns(
        pl.lit(method).alias("method"),
        *map(pl.Series, ESTIMATE_COLUMNS, values, strict=True),
        *(
            pl.lit(value, pl.Float64).alias(name)
            for name, value in zip(TEAM_SPREAD_COLUMNS, spread, strict=False)
        ),
    )
    return pl.concat([played, teams.filter(~has_games)], how="diagonal")


def _compute_expected_runs(dataset: Dataset, seasons: tuple[int | None, ...]) -> pl.DataFrame:
    """Return each team's runs scored and its Base Runs, scaled to its league group's runs."""
    names = [
        "r",
        *(
            name
            for name in list_inputs(lambda get_value: compute_base_runs(Line(get_value)))
            if name != "advancement"
        ),
    ]
    counts = {name: get_input_column(name) for name in names}
    teams = (
        select_stints(dataset, "batting", seasons)
        .drop_nulls("team")
        .group_by(*ENVIRONMENT_KEYS, "team", maintain_order=True)
        .agg(
            pl.first("league"),
            # A leaderboard's few players from each club are not that club.
            (
                (pl.len() >= _LINEUP_SIZE)
                | (pl.col("name") == pl.col("team")).all(ignore_nulls=False)
            ).alias("is_whole"),
            *(sum_recorded_rows(c).alias(n) for n, c in counts.items()),
        )
    )
    teams = teams.filter("is_whole")
    expected = pl.col("expected_runs")
    scale = ((pl.col("r") * expected.is_not_null()).sum() / expected.sum()).over(ENVIRONMENT_KEYS)
    return (
        add_environment(teams, derive_environment(dataset, "batting", seasons))
        .with_columns(
            expected_runs=pl.when(pl.col("r").is_not_null()).then(build_column(compute_base_runs))
        )
        .select(
            *TEAM_SEASON,
            "league",
            "league_group",
            batting_runs="r",
            expected_runs=(expected * scale).fill_nan(None),
        )
        .drop_nulls("expected_runs")
    )


def _load_teams(
    dataset: Dataset, seasons: tuple[int | None, ...], leagues: Sequence[str]
) -> pl.DataFrame:
    runs = _compute_expected_runs(dataset, seasons)
    teams = select_stints(dataset, "teams", seasons)
    if not dataset.has_table("teams"):
        if runs.height < 2:
            raise InsufficientDataError(
                "Team talent needs standings (columns Team, W and L) or whole teams' batting with "
                f"runs; {dataset.source} has neither."
            )
        teams = conform_table(runs.select(*TEAM_SEASON, "league", "league_group"), "teams")
    runs = runs.drop("league", "league_group").unique(TEAM_SEASON, keep="none")
    return (
        filter_leagues(teams, leagues)
        .filter("is_default_league")
        .join(runs, on=TEAM_SEASON, how="left", nulls_equal=True)
        .sort(TEAM_SEASON)
    )


def estimate_teams(
    dataset: Dataset,
    seasons: tuple[int | None, ...],
    leagues: Sequence[str],
    method: str | None,
    interval: float,
) -> pl.DataFrame:
    """Return each team-season's talent, expected wins and runs, and its league's spread."""
    teams = _load_teams(dataset, seasons, leagues).partition_by(ENVIRONMENT_KEYS)
    empty = pl.DataFrame(
        schema=dict.fromkeys((*ESTIMATE_COLUMNS, *TEAM_SPREAD_COLUMNS), pl.Float64)
        | {"method": pl.String}
    )
    rows = pl.concat(
        [*(_estimate_league(group, method, interval) for group in teams), empty], how="diagonal"
    )
    rows = rows.with_columns(
        **_build_home_field_columns(),
        expected_wins=_build_expected_wins(),
        runs=pl.coalesce(pl.col("batting_runs").cast(pl.Float64), "runs"),
        name=pl.coalesce("name", "team"),
    )
    if not rows["estimate"].count() and not rows["expected_runs"].count():
        raise InsufficientDataError(
            f"Team talent needs 2 teams with wins and losses; {dataset.source} has fewer here."
        )
    return rows.select(
        *("season", "team", "name", "league", "wins", "losses", *ESTIMATE_COLUMNS, "expected_wins"),
        (pl.col("wins") - pl.col("expected_wins")).alias("win_luck"),
        *("runs", "runs_allowed", "expected_runs"),
        (pl.col("runs") - pl.col("expected_runs")).alias("run_luck"),
        *(*_build_home_field_columns(), *TEAM_SPREAD_COLUMNS, "method"),
    )
