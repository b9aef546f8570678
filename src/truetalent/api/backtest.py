"""`backtest`: why should I believe you?"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from truetalent.api.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    split_names,
)
from truetalent.api.projection_selection import (
    describe_fallbacks,
    list_league_groups,
    list_seasons,
    resolve_projected_seasons,
)
from truetalent.api.result import Result
from truetalent.api.selection import resolve_role
from truetalent.errors import InputError, InsufficientDataError
from truetalent.lines import match_leagues
from truetalent.output.charts.projection import draw_calibration
from truetalent.output.progress import track_progress
from truetalent.output.table import Column
from truetalent.projection.backtest import (
    CALIBRATION_LEVELS,
    PLAYER_SEASON,
    match_external,
    score_bands,
    score_playing_time,
    score_rates,
    tabulate_projection,
)
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import SCORED_STATS, load_outcomes
from truetalent.projection.seasons import project_seasons
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.schema import Dataset
from truetalent.stats.registry import ROLES, STATS
from truetalent.talent.registry import MULTI_SEASON

_DEFAULT_SEASON_COUNT = 11
_PLAYING_TIME_STATS = {"batting": "pa", "pitching": "innings"}
_UNIT_LABELS = {"batting": "PA", "pitching": "IP"}


def _resolve_scored_seasons(dataset: Dataset, role: str, season: SeasonOption) -> list[int]:
    available = list_seasons(dataset, role)
    scorable = [year for year in available if year - 1 in available]
    if not scorable:
        raise InsufficientDataError(
            f"A backtest needs two consecutive seasons, which {dataset.source} lacks. "
            "Give each file its season: --data 2023=PATH --data 2024=PATH."
        )
    if season is None:
        return scorable[-_DEFAULT_SEASON_COUNT:]
    requested = resolve_projected_seasons(dataset, role, season)
    if (
        not (selected := [year for year in requested if year in scorable])
        or requested[-1] > scorable[-1]
    ):
        raise InputError(
            f"{dataset.source} has no outcomes for {requested[-1]}. Choose seasons in "
            f"{describe_seasons(scorable)}."
        )
    return selected


def _tabulate_methods(
    dataset: Dataset, role: str, seasons: Sequence[int], league: Names, interval: float
) -> tuple[pl.DataFrame, list[str]]:
    """Return a row per system and projected player, with Marcel's and the default's values."""
    frames, notes = [], []
    groups = list_league_groups(dataset, role, seasons, league)
    for group in groups:
        outcomes = load_outcomes(dataset, role, seasons, group)
        if leagues := split_names(league):
            outcomes = outcomes.with_columns(pl.col("league").str.extract("([^/]*)$"))
            is_outside = ~match_leagues(leagues)
        for method in (None, MARCEL):
            projections = project_seasons(dataset, role, seasons, method=method, league_group=group)
            notes += describe_fallbacks(projections)
            for projection in track_progress(projections, f"Scoring {role}"):
                if projection.season not in outcomes["season"]:
                    continue
                rows = tabulate_projection(projection, outcomes, interval)
                if leagues:
                    rows = rows.join(outcomes.filter(is_outside), on=PLAYER_SEASON, how="anti")
                frames.append(
                    rows.with_columns(system=pl.lit(method or MULTI_SEASON), group=pl.lit(group))
                )
    if not frames:
        raise InsufficientDataError(f"No {role} season of that league follows another.")
    rows, keys = pl.concat(frames), [*PLAYER_SEASON, "group"]
    marcel = rows.filter(system=MARCEL).select(
        *keys, marcel="rate", marcel_playing_time="playing_time"
    )
    default = rows.filter(system=MULTI_SEASON).select(*keys, default="rate")
    return rows.join(marcel, on=keys, maintain_order="left").join(
        default, on=keys, maintain_order="left"
    ), notes


def _add_external(scored: pl.DataFrame, external: pl.DataFrame) -> pl.DataFrame:
    """Add other systems' rows, and keep only the players whom one of them projects."""
    own = scored.filter(system=MULTI_SEASON)
    frames = []
    for (system,), projected in external.sort("system").group_by("system", maintain_order=True):
        label = f"{system} (file)" if system in (MARCEL, MULTI_SEASON) else system
        frames.append(
            own.drop("rate", "playing_time", "is_covered", "coverage")
            .join(match_external(projected, own), on=PLAYER_SEASON, maintain_order="left")
            .with_columns(system=pl.lit(label))
        )
    if not frames or (added := pl.concat(frames)).is_empty():
        return scored
    common = scored.join(added, on=PLAYER_SEASON, how="semi", maintain_order="left")
    return pl.concat([common, added], how="diagonal")


def _read_external(
    projections: Data, column: ColumnMap, encoding: str | None
) -> pl.DataFrame | None:
    if projections is None:
        return None
    from truetalent.readers.projections import read_projections

    if isinstance(projections, Dataset):
        raise InputError("projections must be a path or a frame, not a Dataset.")
    return read_projections(projections, column=column, encoding=encoding)


def _select_external(external: pl.DataFrame, role: str, seasons: Sequence[int]) -> pl.DataFrame:
    if external["season"].has_nulls() and len(seasons) > 1:
        raise InputError(
            "The projections have no season column. Give one season with --season 2024, or label "
            "the file: --projections 2024=PATH."
        )
    return external.with_columns(pl.col("season").fill_null(seasons[0])).filter(role=role)


def _describe_bands(bands: pl.DataFrame, role: str) -> list[str]:
    parts = [f"{band} {coverage:.0%}" for band, coverage in bands.select("band", "coverage").rows()]
    label = STATS[role][SCORED_STATS[role]].label
    return [f"{label} coverage by actual {_UNIT_LABELS[role]}: {'; '.join(parts)}."] * bool(parts)


def _list_paths(projections: Data) -> tuple[Path, ...]:
    from truetalent.readers.arguments import label_sources

    return tuple(item for _, item in label_sources(projections) if isinstance(item, Path))


def run_backtest(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    projections: Data = None,
    by_season: bool = False,
    interval: float = DEFAULT_INTERVAL,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Project each season from the ones before it, and score the result against Marcel's.

    The default is the last 11 seasons and both roles. With `projections`, only the players whom
    they cover are scored, and `default_ratio` is the default method's on each system's players.
    """
    check_interval(interval)
    dataset = load_dataset(data, role=role, column=column, encoding=encoding)
    first_role = resolve_role(dataset, role)
    roles = [first_role] if role else list(filter(dataset.has_table, ROLES))
    external = _read_external(projections, column, encoding)
    if external is not None and role is None:
        roles = [name for name in roles if name in external["role"]] or roles
    keys = ["season", "system"] if by_season else ["system"]
    frames, notes, panels, fits, scored_seasons = [], [], [], {}, set()
    for name in roles:
        seasons = _resolve_scored_seasons(dataset, name, season)
        selected = None if external is None else _select_external(external, name, seasons)
        rows, role_notes = _tabulate_methods(dataset, name, seasons, league, interval)
        scored = rows.drop_nulls(["actual", "marcel", "default"])
        if scored.is_empty():
            raise InsufficientDataError(
                f"{dataset.source} lacks the counts of {SCORED_STATS[name]}, or players who "
                "return the next season, so there is nothing to score."
            )
        if selected is not None:
            scored = _add_external(scored, selected)
        scores = [score_rates(scored, keys).with_columns(stat=pl.lit(SCORED_STATS[name]))]
        if external is None:
            playing_time = score_playing_time(rows.filter("is_in_role"), keys)
            scores.append(playing_time.with_columns(stat=pl.lit(_PLAYING_TIME_STATS[name])))
        frames += [
            frame.sort(keys[:-1] or "stat", maintain_order=True).with_columns(role=pl.lit(name))
            for frame in scores
        ]
        fits[name] = bands = score_bands(scored.filter(system=MULTI_SEASON), name)
        ratios = score_rates(scored, ["season", "system"]).filter(pl.col("system") != MARCEL)
        panels.append(
            (
                STATS[name][SCORED_STATS[name]].label,
                _UNIT_LABELS[name],
                bands,
                ratios.sort("season", maintain_order=True),
            )
        )
        notes += [*_describe_bands(bands, name), *role_notes]
        scored_seasons |= set(scored["season"])
    frame = pl.concat(frames, how="diagonal").select(
        "role",
        "stat",
        *keys,
        "player_count",
        "rmse",
        "marcel_ratio",
        "coverage",
        *["default_ratio"] * (external is not None),
    )
    if external is not None and set(frame["system"]) <= {MARCEL, MULTI_SEASON}:
        raise InsufficientDataError(
            "No row of the projections matches a player in the scored seasons. Check --season."
        )
    title = f"Walk-forward backtest, {describe_seasons(scored_seasons)}"
    return Result(
        frame=frame,
        title=f"{title} ({describe_interval(interval)})",
        columns=(
            Column("role", "Role"),
            Column("stat", "Stat"),
            Column("season", "Year", "integer"),
            Column("system", "System"),
            Column("player_count", "Players", "integer"),
            Column("rmse", "RMSE", "number"),
            Column("marcel_ratio", "/Marcel", "average"),
            Column("default_ratio", "Ours", "average"),
            Column("coverage", "Coverage", "percent"),
        ),
        chart=partial(draw_calibration, panels=panels, levels=CALIBRATION_LEVELS, title=title),
        notes=(
            "Errors in rates are weighted by playing time, less each season's mean error.",
            *["Ours is the multi-season ratio to Marcel on that system's players."]
            * (external is not None),
            *notes,
            *dataset.notes,
        ),
        population="players of the season who also played in one of the three before",
        fits=fits,
        input_paths=dataset.paths + (() if projections is None else _list_paths(projections)),
        default_top=200,
    )
