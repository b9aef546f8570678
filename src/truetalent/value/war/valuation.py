"""The frame of WAR and talent WAR, one row per player-season."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import (
    LINE_KEYS,
    build_lines,
    join_distinct,
    join_left,
    match_seasons,
    sum_recorded_rows,
)
from truetalent.data.population import Population, filter_leagues
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS, PLAYER_SEASON, SCHEMAS
from truetalent.errors import InsufficientDataError
from truetalent.inference.distributions import get_normal_quantile
from truetalent.options import DEFAULT_INTERVAL
from truetalent.roles import PLAYING_TIME, ROLES
from truetalent.stats.columns import get_input_column
from truetalent.stats.player_seasons import build_player_seasons
from truetalent.value.replacement.levels import STANDARD
from truetalent.value.war.baseline import derive_baseline
from truetalent.value.war.luck import estimate_luck
from truetalent.value.war.positions import get_measurement_error
from truetalent.value.war.reference_league import ReferenceLeague, build_reference_league
from truetalent.value.war.runs import Baseline, add_runs, sum_recorded_columns
from truetalent.value.war.salaries import add_salaries
from truetalent.value.war.skills import (
    SKILLS,
    estimate_skills,
    list_neighboring_seasons,
    sum_skills,
)
from truetalent.value.war.stint_context import carry_positions, copy_context, load_stints
from truetalent.value.war.wins import RUN_COLUMNS, sum_stints

TALENT_COLUMNS = ("talent_war", "talent_war_lower", "talent_war_upper")
WAR_COLUMNS = (
    *(*IDENTITY_COLUMNS, "league", "age", "position", "pa", "outs", "bf", *RUN_COLUMNS),
    *("runs_above_average", "runs_per_win", "batting_war", "pitching_war", "war"),
    *(*TALENT_COLUMNS, "talent_war_sd", "salary", "marginal_salary", *EXTERNAL_IDENTIFIERS),
    "cost_per_win",
)
REQUIREMENTS = {
    "batting_runs": "AB, H, 2B, 3B, HR and BB",
    "baserunning_runs": "SB or GIDP",
    "fielding_runs": "Lahman's Fielding table",
    "position_runs": "positions",
    "pitching_runs": "IP with R or ER",
}
_KEPT_CONSTANTS = ("runs_per_win", "replacement_method", "fip_constant", "league_ra9")


@dataclass(frozen=True)
class WarOptions:
    """How to value lines."""

    roles: tuple[str, ...] = ROLES
    replacement: str = STANDARD
    pitching_basis: str = "fip"
    leagues: tuple[str, ...] = ()
    interval: float = DEFAULT_INTERVAL
    look_ahead: bool = True


@dataclass(frozen=True)
class Valuation:
    """Player-season `rows` before talent is estimated, and `stints` and `baselines` by role.

    `skills` has the totals of every league, and `partial_seasons` are those without one.
    """

    rows: pl.DataFrame
    stints: dict[str, pl.DataFrame]
    baselines: dict[str, Baseline]
    skills: pl.DataFrame | None
    reference: ReferenceLeague
    options: WarOptions
    seasons: tuple[int | None, ...]
    partial_seasons: set[int | None]

    @property
    def has_league(self) -> bool:
        """Whether any line has a league to measure wins against."""
        return not self.partial_seasons or self.rows["war"].count() > 0


def _value_role(
    reference: ReferenceLeague, role: str, seasons: Collection[int | None], options: WarOptions
) -> tuple[pl.DataFrame, Baseline]:
    sources = reference.get_sources(seasons)
    stints = league_stints = load_stints(reference.combined, role, seasons)
    if reference.is_external or set(seasons) != set(sources.values()):
        league_stints = load_stints(reference.league, role, set(sources.values()))
    if reference.is_external:
        own = reference.dataset.get_table(role)
        stints = stints.join(own, on=PLAYER_SEASON, how="semi", nulls_equal=True)
        stints = copy_context(stints, league_stints, role)
    if role == "batting" and (current := reference.dataset.season_in_progress) is not None:
        stints = carry_positions(stints, league_stints, current)
    baseline = derive_baseline(
        reference.league, role, league_stints, options.replacement, options.pitching_basis
    ).map_seasons(sources)
    has_league = ~match_seasons(reference.find_partial_seasons(role))
    wins = pl.when(has_league).then(pl.col("replacement_runs", "runs_per_win"))
    constants = set(baseline.environment.columns) - {*stints.columns, *_KEPT_CONSTANTS}
    return add_runs(stints, baseline).drop(constants).with_columns(wins), baseline


def _identify_rows(dataset: Dataset, valued: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Return each player-season's identity, from the lines of his main role."""
    frames = []
    for role, stints in valued.items():
        lines = build_lines(dataset, stints.select(*SCHEMAS[role], "league_group"), role)
        frames.append(
            lines.with_columns(
                faced=get_input_column("bf") if role == "pitching" else pl.lit(None, pl.Int64)
            )
            .group_by(PLAYER_SEASON)
            .agg(
                pl.first("name", "age", "position", *EXTERNAL_IDENTIFIERS),
                *(join_distinct(pl.col(name)).alias(name) for name in ("team", "league")),
                bf=sum_recorded_rows(pl.col("faced")),
                is_main_role=pl.first("is_batter") == (role == "batting"),
            )
        )
    return (
        pl.concat(frames, how="vertical_relaxed")
        .sort("is_main_role", descending=True, maintain_order=True)
        .group_by(PLAYER_SEASON)
        .agg(pl.exclude("is_main_role").first(ignore_nulls=True))
    )


def value_seasons(
    source: Dataset | ReferenceLeague, seasons: Collection[int | None], options: WarOptions
) -> Valuation:
    """Value every player-season. Without a league, the columns that need one are null."""
    # Recognition would relabel the null season.
    build_reference = ReferenceLeague.from_league if None in seasons else build_reference_league
    reference = build_reference(source) if isinstance(source, Dataset) else source
    reference.check_seasons(seasons)
    valued, baselines = {}, {}
    for role in options.roles:
        if not set(seasons).isdisjoint(reference.dataset.list_seasons(role)):
            valued[role], baselines[role] = _value_role(reference, role, seasons, options)
    skills = sum_skills(valued["batting"]) if "batting" in valued else None
    if options.leagues:
        leagues = pl.concat(s.select("season", "league", "league_group") for s in valued.values())
        codes = filter_leagues(leagues, options.leagues)["league"].unique().to_list()
        valued = {role: s.filter(pl.col("league").is_in(codes)) for role, s in valued.items()}
    rows = join_left(sum_stints(valued), _identify_rows(reference.combined, valued), PLAYER_SEASON)
    rows = add_salaries(reference.combined, rows).sort("season", "player_id")
    partial_seasons = {s for role in valued for s in reference.find_partial_seasons(role)}
    return Valuation(
        *(rows, valued, baselines, skills, reference, options),
        seasons=tuple(sorted(seasons, key=str)),
        partial_seasons=partial_seasons.intersection(seasons),
    )


def add_talent_bounds(rows: pl.DataFrame, interval: float) -> pl.DataFrame:
    """Add the bounds of `talent_war` from `talent_war_sd`."""
    margin = get_normal_quantile(interval) * pl.col("talent_war_sd")
    talent = pl.col("talent_war")
    return rows.with_columns(talent_war_lower=talent - margin, talent_war_upper=talent + margin)


def _sum_role_luck(valuation: Valuation, role: str, player_ids: pl.Series) -> pl.DataFrame:
    """Return each player-season's `<role>_luck` and `<role>_sd`, in runs."""
    reference, options, time = valuation.reference, valuation.options, pl.col(PLAYING_TIME[role])
    lines = build_player_seasons(reference.combined, Population(role, valuation.seasons))
    luck = estimate_luck(lines, options.pitching_basis, player_ids, look_ahead=options.look_ahead)
    # A pitcher's batting is one of `SKILLS`.
    has_no_luck = (time == 0) | pl.col("is_average_separate")
    weight = time * pl.col("leverage") if role == "pitching" else time
    totals = {
        name: pl.when(has_no_luck).then(0).otherwise(weight * pl.col(name))
        for name in ("luck", "sd")
    }
    return (
        valuation.stints[role]
        .join(luck, on=LINE_KEYS, nulls_equal=True, maintain_order="left")
        .group_by(PLAYER_SEASON)
        .agg(sum_recorded_rows(total).alias(f"{role}_{name}") for name, total in totals.items())
    )


def _load_skill_history(valuation: Valuation, known: pl.DataFrame) -> pl.DataFrame:
    """Return `known` with the neighboring seasons and the rest of an external league."""
    own = valuation.reference
    window = list_neighboring_seasons(valuation.seasons, look_ahead=valuation.options.look_ahead)
    parts = [(own, window.difference(valuation.seasons))]
    if own.is_external:
        parts.append((ReferenceLeague.from_league(own.league), window))
    frames = [known]
    for reference, candidates in parts:
        covered = reference.labels.keys() & reference.dataset.list_seasons("batting")
        if seasons := candidates & covered:
            frames.append(sum_skills(_value_role(reference, "batting", seasons, WarOptions())[0]))
    return pl.concat(frames, how="vertical_relaxed").unique(PLAYER_SEASON, keep="first")


def _sum_skill_luck(valuation: Valuation, known: pl.DataFrame) -> pl.DataFrame:
    """Return each player-season's `skill_luck` and `skill_variance`, in runs."""
    history = _load_skill_history(valuation, known)
    estimates = estimate_skills(history, look_ahead=valuation.options.look_ahead)
    return join_left(sum_skills(valuation.stints["batting"]), estimates, PLAYER_SEASON).select(
        *PLAYER_SEASON,
        skill_luck=pl.sum_horizontal(
            pl.col(name) - pl.col(f"{name}_pa") * pl.col(f"{name}_rate") for name in SKILLS
        ),
        skill_variance=pl.sum_horizontal(
            pl.col(f"{name}_pa") ** 2 * pl.col(f"{name}_variance") for name in SKILLS
        ),
        fielding_pa="fielding_pa",
    )


def add_talent_war(valuation: Valuation, player_ids: Collection[str] | None = None) -> pl.DataFrame:
    """Return the rows, or only the players', with WAR less luck at the same playing time.

    `measurement_error` is the part of `talent_war_sd` that is due to measuring by box scores.
    """
    rows, lucks, variances = valuation.rows, [], [pl.col("skill_variance")]
    if player_ids is not None:
        rows = rows.filter(pl.col("player_id").is_in(list(player_ids)))
    for role in valuation.stints:
        rows = join_left(
            rows, _sum_role_luck(valuation, role, rows["player_id"].unique()), PLAYER_SEASON
        )
        is_valued = pl.col(f"{role}_war").is_not_null()
        lucks.append(pl.when(is_valued).then(f"{role}_luck"))
        variances.append(pl.when(is_valued).then(pl.col(f"{role}_sd") ** 2))
    if valuation.skills is None:
        rows = rows.with_columns(skill_luck=0.0, skill_variance=0.0, fielding_pa=0.0)
    else:
        rows = join_left(rows, _sum_skill_luck(valuation, valuation.skills), PLAYER_SEASON)
    # A line without a PA or an out has no rate to regress.
    has_no_rate = pl.sum_horizontal(PLAYING_TIME.values()) <= 1
    luck_runs = sum_recorded_columns(*lucks).fill_null(pl.when(has_no_rate).then(0))
    runs_per_win = pl.col("runs_per_win")
    talent = pl.col("war") - (luck_runs + pl.col("skill_luck").fill_null(0)) / runs_per_win
    error = pl.col("fielding_pa").fill_null(0) * get_measurement_error(pl.col("position"))
    deviation = pl.sum_horizontal(*variances, error**2).sqrt() / runs_per_win
    rows = rows.with_columns(
        talent_war=talent,
        talent_war_sd=pl.when(talent.is_not_null()).then(deviation),
        measurement_error=error / runs_per_win,
        cost_per_win=pl.when(pl.col("war") > 0).then(pl.col("marginal_salary") / pl.col("war")),
    )
    rows = add_talent_bounds(rows, valuation.options.interval)
    return rows.select(*WAR_COLUMNS, "measurement_error")


def check_valued(valuation: Valuation) -> None:
    """Raise if no line has a value, or if the replacement method gave no level at all."""
    is_idle = pl.sum_horizontal(PLAYING_TIME.values()) == 0
    if valuation.rows.filter(~is_idle)["runs_above_average"].count() == 0:
        needs = "; ".join(
            f"{role} needs {REQUIREMENTS[f'{role}_runs']}" for role in valuation.baselines
        )
        sources = dict.fromkeys(
            (valuation.reference.dataset.source, valuation.reference.league.source)
        )
        raise InsufficientDataError(
            f"No line can be valued from {' and '.join(sources)}: {needs}. "
            'If a column has another name, map it with `column="NAME=HEADER"`.'
        )
    method = valuation.options.replacement
    methods = (
        baseline.environment["replacement_method"] for baseline in valuation.baselines.values()
    )
    if valuation.has_league and method not in pl.concat(methods):
        raise InsufficientDataError(
            f"The population is too small for the {method} replacement level. "
            'Use `replacement="standard"`.'
        )
