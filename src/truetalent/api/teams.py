"""`teams`: which teams were lucky?"""

from dataclasses import asdict
from functools import partial

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.common.result import Result
from truetalent.api.common.rows import filter_rows, sort_rows
from truetalent.api.common.selection import (
    describe_leagues,
    filter_leagues,
    label_players,
    resolve_seasons,
)
from truetalent.errors import InsufficientDataError
from truetalent.lines import Seasons, select_stints
from truetalent.output.charts.intervals import draw_ranked_intervals
from truetalent.output.table import ESTIMATE_COLUMNS, Column, format_value
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.schema import COUNTS, Dataset, conform_table
from truetalent.stats.base_runs import compute_base_runs
from truetalent.stats.columns import build_column, get_input_column
from truetalent.stats.environment import ENVIRONMENT_KEYS, add_environment, derive_environment
from truetalent.stats.registry import get_inputs
from truetalent.talent.teams import build_expected_wins, build_home_field_columns, fit_team_prior

_TEAM_SEASON = ["season", "team"]
_LINEUP_SIZE = 9
_LUCK_NOTES = {
    "win_luck": "W luck: wins above the Pythagorean expectation.",
    "run_luck": "R luck: runs scored above Base Runs.",
}
_SPREAD_COLUMNS = (
    "sd_observed",
    "sd_luck",
    "sd_talent",
    "sd_talent_lower",
    "sd_talent_upper",
    "prior_games",
)


def _estimate_league(teams: pl.DataFrame, interval: float) -> pl.DataFrame:
    """Add estimates to the teams of one season and league group, where two have decisions."""
    has_games = (pl.col("wins") + pl.col("losses") > 0).fill_null(False)
    played = teams.filter(has_games)
    if played.height < 2:
        return teams
    wins, losses = played.select("wins", "losses").cast(pl.Float64).to_numpy().T
    prior, sample = fit_team_prior(wins, wins + losses)
    posterior = prior.update(sample)
    values = (sample.values, posterior.mean, *posterior.compute_interval(interval))
    spread = asdict(prior.describe_spread(sample, interval)).values()
    played = played.with_columns(
        *map(pl.Series, ESTIMATE_COLUMNS, values, strict=True),
        *(
            pl.lit(value, pl.Float64).alias(name)
            for name, value in zip(_SPREAD_COLUMNS, spread, strict=False)
        ),
    )
    return pl.concat([played, teams.filter(~has_games)], how="diagonal")


def _compute_expected_runs(dataset: Dataset, seasons: Seasons) -> pl.DataFrame:
    """Return each team's runs scored and its Base Runs, scaled to its league group's runs."""
    names = ["r", *(name for name in get_inputs(compute_base_runs) if name != "advancement")]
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
            *(pl.when(c.count() > 0).then(c.sum()).alias(n) for n, c in counts.items()),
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
            *_TEAM_SEASON,
            "league",
            "league_group",
            batting_runs="r",
            expected_runs=(expected * scale).fill_nan(None),
        )
        .drop_nulls("expected_runs")
    )


def _load_teams(dataset: Dataset, seasons: Seasons, league: Names) -> pl.DataFrame:
    runs = _compute_expected_runs(dataset, seasons)
    teams = select_stints(dataset, "teams", seasons)
    if not dataset.has_table("teams"):
        if runs.height < 2:
            raise InsufficientDataError(
                "`teams` needs standings (columns Team, W and L) or whole teams' batting with "
                f"runs; {dataset.source} has neither."
            )
        teams = conform_table(runs.select(*_TEAM_SEASON, "league", "league_group"), "teams")
    runs = runs.drop("league", "league_group").unique(_TEAM_SEASON, keep="none")
    return (
        filter_leagues(teams, league)
        .join(runs, on=_TEAM_SEASON, how="left", nulls_equal=True)
        .sort(_TEAM_SEASON)
    )


def _describe_spread(rows: pl.DataFrame) -> list[str]:
    if rows["season"].n_unique() > 1 or not rows["sd_talent"].count():
        return []
    row = rows.drop_nulls("sd_talent").row(0, named=True)
    values = [format_value(row[name], "precise") for name in _SPREAD_COLUMNS[:-1]]
    notes = [
        "SD of winning percentage: observed {}, luck {}, talent {} ({} to {}).".format(*values)
    ]
    if row["prior_games"] is None:
        notes.append("No detectable spread of talent: luck explains the standings.")
    if row["sd_luck_home_corrected"] is not None:
        multiplier = rows["home_multiplier"].drop_nulls().to_numpy().mean()
        notes.append(
            f"Home field multiplies the odds by {multiplier:.3f} on average, which makes "
            f"the SD of luck {format_value(row['sd_luck_home_corrected'], 'precise')}."
        )
    return notes


def estimate_team_talent(
    *,
    season: SeasonOption = None,
    data: Data = None,
    league: Names = None,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate each team's true winning percentage, and its luck in wins and runs."""
    check_interval(interval)
    dataset = load_dataset(data, column=column, encoding=encoding)
    seasons = resolve_seasons(
        dataset,
        next((name for name in ("teams", *COUNTS) if dataset.has_table(name)), "teams"),
        season,
    )
    teams = _load_teams(dataset, seasons, league)
    unestimated = pl.DataFrame(
        schema=dict.fromkeys((*ESTIMATE_COLUMNS, *_SPREAD_COLUMNS), pl.Float64)
    )
    groups = [_estimate_league(group, interval) for group in teams.partition_by(ENVIRONMENT_KEYS)]
    rows = pl.concat([*groups, unestimated], how="diagonal").with_columns(
        **build_home_field_columns(),
        expected_wins=build_expected_wins(),
        runs=pl.coalesce(pl.col("batting_runs").cast(pl.Float64), "runs"),
        name=pl.coalesce("name", "team"),
    )
    if not rows["estimate"].count() and not rows["expected_runs"].count():
        raise InsufficientDataError(
            f"Team talent needs 2 teams with wins and losses; {dataset.source} has fewer here."
        )
    rows = rows.select(
        *("season", "team", "name", "league", "wins", "losses", *ESTIMATE_COLUMNS),
        *("expected_wins", (pl.col("wins") - pl.col("expected_wins")).alias("win_luck")),
        *(
            "runs",
            "runs_allowed",
            "expected_runs",
            (pl.col("runs") - pl.col("expected_runs")).alias("run_luck"),
        ),
        *(*build_home_field_columns(), *_SPREAD_COLUMNS),
    )
    notes, has_estimates = _describe_spread(rows), rows["estimate"].count() > 0
    notes += [text for name, text in _LUCK_NOTES.items() if rows[name].count()]
    shown = sort_rows(
        filter_rows(rows, dataset, team=team), sort, "estimate" if has_estimates else "run_luck"
    )
    title = join_title("Team talent and luck", describe_seasons(seasons))
    chart = partial(
        draw_ranked_intervals,
        rows=shown.drop_nulls("estimate").with_columns(label=label_players(seasons)),
        title=title,
        subtitle=f"Palmer/Tango estimates with {describe_interval(interval)}.",
        axis_label="Winning percentage",
        notation="average",
    )
    if not has_estimates:
        expected = pl.col("expected_runs")
        points = shown.select(
            label=label_players(seasons),
            observed="runs",
            estimate=expected,
            lower=expected,
            upper=expected,
        )
        chart = partial(
            chart,
            rows=points,
            subtitle="Runs scored against Base Runs.",
            axis_label="Runs",
            notation="integer",
            estimate_label="Expected",
        )
    return Result(
        frame=shown,
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            Column("name", "Team"),
            *[Column("season", "Year", "integer")] * (len(seasons) > 1),
            Column("wins", "W", "integer"),
            Column("losses", "L", "integer"),
            *map(
                partial(Column, notation="average"),
                ESTIMATE_COLUMNS,
                ("Pct", "Talent", "Lower", "Upper"),
                strict=False,
            ),
            *[Column("runs", "R", "integer"), Column("expected_runs", "Expected", "integer")]
            * (not has_estimates),
            Column("win_luck", "W luck", "tenths"),
            Column("run_luck", "R luck", "integer"),
            Column("home_multiplier", "Home", "decimal", is_optional=True),
            Column("neutral_odds", "Odds", "decimal", is_optional=True),
        ),
        chart=chart,
        notes=(*notes, *dataset.notes),
        method="palmer-tango",
        population=f"{rows.height:,} team-seasons of {describe_leagues(rows) or dataset.source}",
        input_paths=dataset.paths,
        default_top=30,
    )
