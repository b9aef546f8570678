"""`war`: how many wins was he worth, and how many of them were talent?"""

from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
    list_names,
)
from truetalent.api.common.players import imply_selection
from truetalent.api.common.result import Result
from truetalent.api.common.rows import filter_rows, sort_rows
from truetalent.api.common.selection import (
    EXTERNAL_IDENTIFIERS,
    label_players,
    load_history,
    resolve_role,
    resolve_seasons,
)
from truetalent.api.valuation.context import list_seasons
from truetalent.api.valuation.display import (
    describe_absent_components,
    describe_cost,
    describe_population,
    describe_requirement,
    describe_valuation,
    list_columns,
)
from truetalent.api.valuation.frame import (
    WAR_COLUMNS,
    Valuation,
    WarOptions,
    add_interval,
    add_talent_war,
    value_seasons,
)
from truetalent.errors import InsufficientDataError
from truetalent.lines import PLAYER_SEASON, match_seasons
from truetalent.output.charts.war import draw_war
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.schema import Dataset
from truetalent.stats.registry import ROLES
from truetalent.value.replacement import REPLACEMENT_METHODS
from truetalent.value.runs import PITCHING_BASES
from truetalent.value.salaries import compute_cost_per_win
from truetalent.value.wins import RUN_COLUMNS, aggregate_recorded, compute_career_deviations

_SUMMED_COLUMNS = (
    *("pa", "outs", "bf", *RUN_COLUMNS, "runs_above_average", "batting_war", "pitching_war"),
    *("war", "talent_war", "salary", "marginal_salary"),
)


def _load_baseline(
    baseline: Data, role: str | None, column: ColumnMap, encoding: str | None
) -> Dataset | None:
    names = list_names(baseline) if isinstance(baseline, str | tuple | list) else [baseline]
    if baseline is None or not names:
        return None
    if all(isinstance(name, str) and name.lower() == BUILTIN_SOURCE.lower() for name in names):
        return load_dataset()
    return load_dataset(baseline, role=role, column=column, encoding=encoding)


def _resolve_seasons(dataset: Dataset, role: str | None, season: SeasonOption) -> list[int | None]:
    """Return the selected seasons of `role` or, without it, of either role."""
    resolved = resolve_role(dataset, role)
    if role is not None:
        return resolve_seasons(dataset, resolved, season)
    seasons = pl.DataFrame({"season": list_seasons(dataset)}, {"season": pl.Int64})
    return resolve_seasons(replace(dataset, loaders={resolved: lambda: seasons}), resolved, season)


def _list_player_seasons(
    dataset: Dataset, roles: tuple[str, ...], seasons: list[int | None], player: Names
) -> list[int | None]:
    """Return those of `seasons` in which the players played, so that no other is valued."""
    stints = pl.concat(dataset.get_table(role).select(PLAYER_SEASON) for role in roles)
    stints = filter_rows(stints.filter(match_seasons(seasons)), dataset, player=player)
    return stints["season"].unique().sort().to_list()


def _check_valued(valuation: Valuation) -> None:
    """Raise if no line has a value, or if the replacement method gave no level at all."""
    if valuation.rows["runs_above_average"].count() == 0:
        needs = "; ".join(
            f"{role} {describe_requirement(valuation, f'{role}_runs')}"
            for role in valuation.baselines
        )
        sources = dict.fromkeys((valuation.context.dataset.source, valuation.context.league.source))
        raise InsufficientDataError(
            f"No line can be valued from {' and '.join(sources)}: {needs}. "
            "If a column has another name, map it with --column NAME=HEADER."
        )
    method = valuation.options.replacement
    methods = (
        baseline.environment["replacement_method"] for baseline in valuation.baselines.values()
    )
    if valuation.has_league and method not in pl.concat(methods):
        raise InsufficientDataError(
            f"The population is too small for the {method} replacement level. "
            "Use --replacement standard."
        )


def _sum_careers(rows: pl.DataFrame, interval: float) -> pl.DataFrame:
    """Sum each player's seasons. `season` is his last, and `position` his most frequent."""
    runs_per_win = (pl.col("runs_above_average") + pl.col("replacement_runs")) / pl.col("war")
    careers = rows.group_by("player_id").agg(
        pl.last("name", "season", "age", *EXTERNAL_IDENTIFIERS),
        pl.col("team", "league").drop_nulls().str.join("/"),
        pl.col("position").drop_nulls().mode().min(),
        *map(aggregate_recorded, _SUMMED_COLUMNS),
        pl.mean("runs_per_win"),
        first_season=pl.first("season"),
        season_count=pl.len().cast(pl.Int64),
        cost_per_win=compute_cost_per_win(),
    )
    careers = careers.join(
        compute_career_deviations(rows), on="player_id", how="left"
    ).with_columns(
        pl.col("team", "league")
        .str.split("/")
        .list.unique(maintain_order=True)
        .list.join("/")
        .replace("", None),
        # The quotient keeps the components summing to `war`.
        runs_per_win=pl.when(pl.col("war") != 0).then(runs_per_win).otherwise("runs_per_win"),
    )
    return add_interval(careers, interval).select(
        *WAR_COLUMNS, "cost_per_win", "first_season", "season_count"
    )


def compute_war(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    replacement: str = "standard",
    pitching_basis: str = "fip",
    baseline: Data = None,
    career: bool = False,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return each player-season's runs by component, WAR, and WAR with luck removed.

    `baseline` is the league of a single team's `data`, or "lahman". `career` sums the seasons,
    by default all of them. `min_trials` applies to the larger of PA and batters faced.
    """
    check_interval(interval)
    role = None if role is None else check_choice("role", role, ROLES)
    options = WarOptions(
        ROLES if role is None else (role,),
        check_choice("replacement", replacement, REPLACEMENT_METHODS),
        check_choice("pitching basis", pitching_basis, PITCHING_BASES),
        league,
        _load_baseline(baseline, role, column, encoding),
        interval,
    )
    dataset = load_history(data, role, None, column, encoding)
    if not career:
        season = imply_selection(dataset, role, None, season, player, None)[1]
    seasons = _resolve_seasons(dataset, role, season)
    if career and season is None:
        seasons = list_seasons(dataset)
    if player and len(seasons) > 1:
        seasons = _list_player_seasons(dataset, options.roles, seasons, player)
    valuation = value_seasons(dataset, seasons, options)
    _check_valued(valuation)
    shown = filter_rows(valuation.rows, dataset, team=team, player=player, position=position)
    valuation = replace(valuation, rows=shown)
    rows = add_talent_war(valuation)
    notes = [*describe_absent_components(valuation, rows), *describe_valuation(valuation)]
    notes += describe_cost(rows)
    if career:
        rows = _sum_careers(rows, interval)
        notes.append(
            "Talent sums seasons regressed one by one, so it understates a long-lasting skill."
        )
    else:
        cost = pl.col("marginal_salary") / pl.col("war")
        rows = rows.with_columns(cost_per_win=pl.when(pl.col("war") > 0).then(cost))
    rows = filter_rows(rows, dataset, min_trials=min_trials, trials=pl.max_horizontal("pa", "bf"))
    total = "war" if valuation.has_league else "runs_above_average"
    rows = sort_rows(rows, sort, total, ["cost_per_win"])
    subject = "wins above replacement" if valuation.has_league else "runs above the file's average"
    title = join_title(("career " * career + subject).capitalize(), describe_seasons(seasons))
    if valuation.has_league:
        basis = "FIP" if options.pitching_basis == "fip" else "runs allowed"
        notes.insert(
            0,
            f"Components are runs. Talent is WAR less luck, with {describe_interval(interval)}. "
            f"Replacement level: {options.replacement}."
            + f" Pitching: {basis}."
            * ("pitching" in valuation.baselines),
        )
    return Result(
        frame=rows,
        title=title,
        columns=list_columns(rows, sort, len(seasons), career=career),
        chart=partial(
            draw_war,
            rows=rows.with_columns(label=label_players([None] if career else seasons)),
            title=title,
            interval_label=describe_interval(interval),
        ),
        notes=(*notes, *dataset.notes, *(options.baseline.notes if options.baseline else ())),
        method=options.replacement,
        population=describe_population(valuation, rows),
        input_paths=dataset.paths + valuation.context.league.paths,
    )
