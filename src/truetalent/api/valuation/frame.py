"""The frame of WAR and talent WAR, one row per player-season."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import polars as pl

from truetalent.api.common.options import DEFAULT_INTERVAL, Names
from truetalent.api.common.selection import (
    EXTERNAL_IDENTIFIERS,
    IDENTITY_COLUMNS,
    filter_leagues,
    load_lines,
)
from truetalent.api.valuation.context import (
    Context,
    build_context,
    find_single_team_seasons,
    load_line_batches,
)
from truetalent.api.valuation.luck import estimate_luck
from truetalent.lines import PLAYER_SEASON, match_seasons
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.columns import get_input_column
from truetalent.stats.registry import ROLES
from truetalent.talent.posterior import get_normal_quantile
from truetalent.threads import map_concurrently
from truetalent.value.baseline import STANDARD, derive_baseline
from truetalent.value.runs import Baseline, add_runs, sum_recorded
from truetalent.value.salaries import add_salaries
from truetalent.value.stints import load_stints
from truetalent.value.wins import RUN_COLUMNS, add_regressed_runs, sum_stints

TALENT_COLUMNS = ("talent_war", "talent_war_lower", "talent_war_upper")
WAR_COLUMNS = (
    *(*IDENTITY_COLUMNS, "league", "age", "position", "pa", "outs", "bf", *RUN_COLUMNS),
    *("runs_above_average", "runs_per_win", "batting_war", "pitching_war", "war"),
    *(*TALENT_COLUMNS, "talent_war_sd", "salary", "marginal_salary", *EXTERNAL_IDENTIFIERS),
)
_WIN_COLUMNS = ("replacement_runs", "runs_per_win", "batting_war", "pitching_war", "war")


@dataclass(frozen=True)
class WarOptions:
    """How to value lines. `baseline` is their league, where the dataset holds only part of it."""

    roles: tuple[str, ...] = ROLES
    replacement: str = STANDARD
    pitching_basis: str = "fip"
    league: Names = None
    baseline: Dataset | None = None
    interval: float = DEFAULT_INTERVAL


@dataclass(frozen=True)
class Valuation:
    """Player-season `rows` before talent is estimated, and the `baselines` by role."""

    rows: pl.DataFrame
    baselines: dict[str, Baseline]
    context: Context
    options: WarOptions
    single_team_seasons: set[int | None]

    @property
    def has_league(self) -> bool:
        """Whether any season has a league to measure wins against."""
        return len(self.single_team_seasons) < len(self.context.sources)


def _value_role(context: Context, role: str, options: WarOptions) -> tuple[pl.DataFrame, Baseline]:
    seasons, sources = set(context.sources), set(context.sources.values())
    stints = league_stints = load_stints(context.combined, role, seasons)
    if options.baseline is not None or seasons != sources:
        league_stints = load_stints(context.league, role, sources)
        own = context.dataset.get_table(role)
        stints = stints.join(own, on=PLAYER_SEASON, how="semi", nulls_equal=True)
    baseline = derive_baseline(
        context.league, role, league_stints, options.replacement, options.pitching_basis
    ).map_seasons(context.sources)
    return add_runs(stints, baseline), baseline


def _describe_rows(
    context: Context, valued: dict[str, pl.DataFrame], league: Names
) -> pl.DataFrame:
    """Return each player-season's identity, from the line of his main role."""
    names = [*IDENTITY_COLUMNS, "league", "league_group", "age", "position", *EXTERNAL_IDENTIFIERS]
    frames = []
    for role, stints in valued.items():
        if league:
            lines = load_lines(
                context.combined, role, context.sources, [*stints["league"].unique()]
            )
        else:
            lines = pl.concat(load_line_batches(context, role), how="vertical_relaxed")
        frames.append(
            lines.select(
                *names,
                bf=get_input_column("bf") if role == "pitching" else pl.lit(None, pl.Int64),
                is_main_role=pl.col("is_batter") == (role == "batting"),
            )
        )
    return (
        pl.concat(frames)
        .sort("is_main_role", descending=True, maintain_order=True)
        .group_by(PLAYER_SEASON)
        .agg(pl.exclude("is_main_role").first(ignore_nulls=True))
    )


def value_seasons(
    dataset: Dataset, seasons: Collection[int | None], options: WarOptions
) -> Valuation:
    """Value every player-season. Without a league, the columns that need one are null."""
    context = build_context(dataset, seasons, options.baseline)
    roles = [
        r for r in options.roles if dataset.get_table(r).select(match_seasons(seasons).any()).item()
    ]
    valued, baselines = {}, {}
    results = map_concurrently(partial(_value_role, context, options=options), roles)
    for role, result in zip(roles, results, strict=True):
        valued[role], baselines[role] = result
    if options.league:
        leagues = pl.concat(s.select("season", "league", "league_group") for s in valued.values())
        codes = filter_leagues(leagues, options.league)["league"].unique().to_list()
        valued = {role: s.filter(pl.col("league").is_in(codes)) for role, s in valued.items()}
    rows = add_regressed_runs(sum_stints(valued)).join(
        _describe_rows(context, valued, options.league), on=PLAYER_SEASON, nulls_equal=True
    )
    team_seasons = set() if options.baseline else find_single_team_seasons(dataset, seasons)
    rows = rows.with_columns(pl.when(~match_seasons(team_seasons)).then(pl.col(_WIN_COLUMNS)))
    rows = add_salaries(context.combined, rows).sort("season", "player_id")
    return Valuation(rows, baselines, context, options, team_seasons)


def add_interval(rows: pl.DataFrame, interval: float) -> pl.DataFrame:
    """Add the bounds of `talent_war` from `talent_war_sd`."""
    margin = get_normal_quantile(interval) * pl.col("talent_war_sd")
    talent = pl.col("talent_war")
    return rows.with_columns(talent_war_lower=talent - margin, talent_war_upper=talent + margin)


def add_talent_war(valuation: Valuation) -> pl.DataFrame:
    """Return the valuation's rows as `WAR_COLUMNS`: WAR less luck, at the same playing time."""
    rows, lucks, variances = valuation.rows, [], [pl.col("luck_variance")]
    estimate = partial(
        estimate_luck, valuation.context, basis=valuation.options.pitching_basis, rows=rows
    )
    roles = list(valuation.baselines)
    for role, luck in zip(roles, map_concurrently(estimate, roles), strict=True):
        rows = rows.join(
            luck, on=PLAYER_SEASON, how="left", nulls_equal=True, maintain_order="left"
        )
        time = pl.col(PLAYING_TIME[role]) * pl.col(f"{role}_war").is_not_null()
        lucks.append(pl.when(time == 0).then(0).otherwise(time * pl.col(f"{role}_luck")))
        variances.append((time * pl.col(f"{role}_sd")) ** 2)
    # A line without a PA or an out has no rate to regress.
    has_no_rate = pl.sum_horizontal(PLAYING_TIME.values()) <= 1
    luck_runs = sum_recorded(*lucks).fill_null(pl.when(has_no_rate).then(0)) + pl.col("luck_runs")
    deviation = pl.sum_horizontal(variances).sqrt() / pl.col("runs_per_win")
    rows = rows.with_columns(talent_war=pl.col("war") - luck_runs / pl.col("runs_per_win"))
    rows = rows.with_columns(
        talent_war_sd=pl.when(pl.col("talent_war").is_not_null()).then(deviation)
    )
    return add_interval(rows, valuation.options.interval).select(WAR_COLUMNS)
