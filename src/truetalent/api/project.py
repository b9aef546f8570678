"""`project`: what will he do next?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_integer,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
    split_names,
)
from truetalent.api.common.players import imply_selection
from truetalent.api.common.projection_selection import (
    describe_fallbacks,
    label_null_season,
    list_league_groups,
    list_seasons,
    resolve_projected_seasons,
)
from truetalent.api.common.result import Result
from truetalent.api.common.rows import filter_rows, list_lower_is_better, sort_rows
from truetalent.api.common.selection import (
    EXTERNAL_IDENTIFIERS,
    IDENTITY_COLUMNS,
    label_players,
    load_history,
    resolve_role,
)
from truetalent.api.common.support import resolve_stat
from truetalent.api.valuation.projected import add_box_score_war, add_projected_war
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import match_leagues
from truetalent.output.charts.intervals import draw_ranked_intervals
from truetalent.output.charts.projection import draw_ageing_curves
from truetalent.output.table import Column
from truetalent.projection.ageing import AGEING_EVENTS, REFERENCE_AGE, compute_ageing_curves
from truetalent.projection.lines import Projection
from truetalent.projection.marcel import MARCEL
from truetalent.projection.seasons import project_seasons
from truetalent.readers.sources import ColumnMap, Data
from truetalent.schema import COUNTS, Dataset
from truetalent.stats.registry import STATS, Stat
from truetalent.talent.multi_season.parameters import list_parameter_seasons
from truetalent.talent.multi_season.progress import measure_progress
from truetalent.talent.registry import MULTI_SEASON
from truetalent.threads import start_concurrently

_PLAYERS = {"batting": "batters", "pitching": "pitchers"}
_SHOWN_COUNTS = {"batting": ("hr", "r", "rbi", "sb"), "pitching": ("so", "w", "sv")}
_SHOWN_STATS = {"batting": ("avg",), "pitching": ("era", "whip")}
_EVENT_LABELS = {
    "so": "Strikeouts", "bb": "Walks", "hbp": "Hit batters", "single": "Singles",
    "double": "Doubles", "triple": "Triples", "hit": "Hits in play", "hr": "Home runs",
}  # fmt: skip


def build_projections(
    dataset: Dataset,
    role: str,
    season: SeasonOption = None,
    *,
    method: str | None = None,
    league: Names = None,
    player_ids: Collection[str] | None = None,
) -> list[Projection]:
    """Return the projections of each season and league group, for all or only `player_ids`."""
    is_unlabelled = season is None and not list_seasons(dataset, role)
    if is_unlabelled:
        dataset = label_null_season(dataset, list_parameter_seasons(role)[-1])
    seasons = resolve_projected_seasons(dataset, role, season)
    return [
        replace(projection, season=None) if is_unlabelled else projection
        for group in list_league_groups(dataset, role, seasons, league)
        for projection in project_seasons(
            dataset, role, seasons, method=method, league_group=group, player_ids=player_ids
        )
    ]


def tabulate_projections(
    dataset: Dataset, role: str, projections: Sequence[Projection], interval: float
) -> pl.DataFrame:
    """Return the rows of `project`: counts, stats, WAR and intervals."""
    if not projections:
        raise InsufficientDataError(f"{dataset.source} has no {role} lines to project from.")
    frames = []
    for projection in projections:
        lines = projection.add_intervals(interval)
        add_war = add_box_score_war if projection.forecast.method == MARCEL else add_projected_war
        frames.append(
            add_war(dataset, role, lines).select(
                *IDENTITY_COLUMNS,
                *("league", "age", "position", *COUNTS[role], *STATS[role], "war"),
                "^.*_(lower|upper)$",
                *EXTERNAL_IDENTIFIERS,
            )
        )
    return pl.concat(frames)


def _preload_tables(dataset: Dataset, role: str) -> None:
    """Load what a projection and its WAR read, in order of use. Errors recur at that use."""
    for name in ("pitching", "batting", f"{role}_postseason", "people", "appearances", "fielding"):
        dataset.get_table(name)


def _parse_playing_time(role: str, pa: int | None, innings: float | None) -> float | None:
    """Return the fixed playing time in PA or outs."""
    check_integer("pa", pa, 1, 100_000)
    if innings is not None and not 0 < innings <= 10_000:
        raise InputError(f"innings must be above 0, up to 10,000; got {innings}.")
    if (innings if role == "batting" else pa) is not None:
        raise InputError("--pa applies to batters and --innings to pitchers. Check --role.")
    return pa if innings is None else 3 * innings


def _list_columns(stat: Stat, has_seasons: bool) -> tuple[Column, ...]:
    role = stat.role
    others = (STATS[role][name] for name in _SHOWN_STATS[role] if name != stat.name)
    return (
        Column("name", "Player"),
        *[Column("season", "Year", "integer")] * has_seasons,
        Column("age", "Age", "integer", is_optional=True),
        Column("pa", "PA", "integer") if role == "batting" else Column("outs", "IP", "innings"),
        *(Column(n, n.upper(), "integer", is_optional=True) for n in _SHOWN_COUNTS[role]),
        *(Column(other.name, other.label, other.notation, is_optional=True) for other in others),
        Column(stat.name, stat.label, stat.notation),
        Column(f"{stat.name}_lower", "Lower", stat.notation),
        Column(f"{stat.name}_upper", "Upper", stat.notation),
        Column("war", "WAR", "tenths"),
    )


def _describe_ageing(dataset: Dataset, role: str, season: SeasonOption, league: Names) -> Result:
    last_season = resolve_projected_seasons(dataset, role, season)[-1] - 1
    group = list_league_groups(dataset, role, [last_season + 1], league)[-1]
    curves = compute_ageing_curves(dataset, role, last_season, group)
    labels = {name: _EVENT_LABELS[name] for name in AGEING_EVENTS[role]}
    title = f"Ageing curves of {_PLAYERS[role]} by event, through {last_season}"
    note = f"Each rate is relative to the league and to the same player at age {REFERENCE_AGE}."
    return Result(
        frame=curves,
        title=title,
        columns=(
            Column("age", "Age", "integer"),
            *(Column(name, label, "probability") for name, label in labels.items()),
        ),
        chart=partial(draw_ageing_curves, curves=curves, labels=labels, title=title, subtitle=note),
        notes=(note, *dataset.notes),
        method=MULTI_SEASON,
        input_paths=dataset.paths,
    )


def _describe_projections(
    dataset: Dataset, projections: Sequence[Projection], has_war: bool
) -> list[str]:
    notes = ["Intervals are for the observed stat at the playing time shown."]
    if projections[0].playing_time is None and projections[-1].forecast.method == MULTI_SEASON:
        notes.append("Playing time is an average that includes the chance of not playing.")
    is_batting = projections[0].league.role == "batting"
    if (
        has_war
        and is_batting
        and any(projection.forecast.method == MARCEL for projection in projections)
    ):
        notes.append("Marcel's WAR comes from the projected line and position, without fielding.")
    season = dataset.season_in_progress
    if season is not None and any(projection.season == season for projection in projections):
        remainder = 1 - measure_progress(dataset, season)
        notes.append(
            f"{season} covers the remaining {remainder:.0%} of the season, judged from the most "
            "games played in the update."
        )
    return [*notes, *describe_fallbacks(projections), *dataset.notes]


def project_season(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    method: str | None = None,
    league: Names = None,
    pa: int | None = None,
    innings: float | None = None,
    ageing: bool = False,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Project everyone who played in the three seasons before, using nothing later.

    Rows are sorted by `stat` if it is given, else by WAR. `ageing` returns the ageing curves.
    """
    check_interval(interval)
    method = method and check_choice("method", method, (MULTI_SEASON, MARCEL))
    dataset = load_history(data, role, update, column, encoding)
    if role is None and (pa is None) != (innings is None):
        role = "batting" if innings is None else "pitching"
    role = resolve_role(
        dataset, imply_selection(dataset, role, stat, None, player, position)[0], stat
    )
    playing_time = _parse_playing_time(role, pa, innings)
    if ageing:
        return _describe_ageing(dataset, role, season, league)
    # Loading the secondary tables takes as long as the filter, so the two overlap.
    if method != MARCEL:
        start_concurrently(partial(_preload_tables, dataset, role))
    projections = build_projections(dataset, role, season, method=method, league=league)
    projections = [replace(projection, playing_time=playing_time) for projection in projections]
    rows = tabulate_projections(dataset, role, projections, interval)
    definition = resolve_stat(dataset, rows, role, stat)
    if leagues := split_names(league):
        rows = rows.filter(match_leagues(leagues))
    player_count = rows["player_id"].n_unique()
    noun = _PLAYERS[role].removesuffix("s" * (player_count == 1))
    population = f"{player_count:,} {noun} of the three seasons before"
    trials = "pa" if role == "batting" else "bf"
    rows = filter_rows(
        rows,
        dataset,
        team=team,
        player=player,
        position=position,
        min_trials=min_trials,
        trials=trials,
    )
    default_sort = "war" if stat is None and rows["war"].count() else definition.name
    rows = sort_rows(rows, sort, default_sort, list_lower_is_better(role))
    seasons = {projection.season for projection in projections}
    methods = ", ".join(dict.fromkeys(projection.forecast.method for projection in projections))
    title = join_title(f"Projected {role}", describe_seasons(seasons))
    details = f"{describe_interval(interval)}, {methods} method"
    order = sort or ("WAR" if default_sort == "war" else definition.label)
    bounds = {side: f"{definition.name}_{side}" for side in ("lower", "upper")}
    return Result(
        frame=rows,
        title=f"{title} ({details})",
        columns=_list_columns(definition, len(seasons) > 1),
        chart=partial(
            draw_ranked_intervals,
            rows=rows.select(label=label_players(seasons), estimate=definition.name, **bounds),
            title=join_title(f"Projected {definition.label}", describe_seasons(seasons)),
            subtitle=f"{details}. Sorted by {order}.",
            axis_label=definition.label,
            notation=definition.notation,
            estimate_label="Projection",
        ),
        notes=tuple(_describe_projections(dataset, projections, rows["war"].count() > 0)),
        method=methods,
        population=population,
        input_paths=dataset.paths,
    )
