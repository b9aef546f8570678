"""Projections of any seasons, each from the seasons before it."""

from collections.abc import Collection, Sequence
from concurrent.futures import wait
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np
import polars as pl

from truetalent.errors import InsufficientDataError
from truetalent.lines import MAIN_GROUP, add_role_flags, describe_players, match_role
from truetalent.projection.advance import forecast_multi_season
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, Forecast
from truetalent.projection.lines import Projection
from truetalent.projection.marcel import MARCEL, forecast_marcel
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.environment import ENVIRONMENT_KEYS, derive_environment
from truetalent.stats.events import count_events
from truetalent.stats.parks import derive_park_factors
from truetalent.talent.multi_season.estimate import HISTORY_SEASONS
from truetalent.talent.multi_season.panel import build_panel, select_group
from truetalent.talent.multi_season.parameters import find_parameter_season, load_parameters
from truetalent.talent.multi_season.progress import measure_progress
from truetalent.talent.multi_season.support import find_season_defect
from truetalent.threads import start_concurrently

# The share of a park's effect that the next season keeps, since players change teams.
_PARK_PERSISTENCE = 0.7
# Covers Marcel's three seasons and those behind the last one's park factors.
_MARCEL_LOOKBACK = 8
# No league's median player has this many PA or outs in a season.
_MAXIMUM_PLAYER_TIME = {"batting": 800, "pitching": 1200}


def get_last_season(dataset: Dataset, season: int) -> int:
    """Return the last season that a projection of `season` sees."""
    return season if season == dataset.season_in_progress else season - 1


@lru_cache(maxsize=32)
def _load_environment(dataset: Dataset, role: str, season: int) -> pl.DataFrame:
    return derive_environment(dataset, role, [season])


@lru_cache(maxsize=4)
def _load_stints(dataset: Dataset, role: str, league_group: str, seasons: range) -> pl.DataFrame:
    """Return flagged and described stints, which Marcel sums without merging them."""
    stints = select_group(dataset, role, league_group, seasons)
    return describe_players(dataset, add_role_flags(dataset, stints, role))


class _ConformedDataset(Dataset):
    """A dataset whose loaders cache tables that already have their schemas."""

    def get_table(self, table_name: str) -> pl.DataFrame:
        loader = self.loaders.get(table_name)
        return super().get_table(table_name) if loader is None else loader()


@lru_cache(maxsize=2)
def _restrict_seasons(dataset: Dataset, first_season: int, last_season: int) -> Dataset:
    """Return `dataset` with only these seasons, which makes every later table scan cheap."""

    @cache
    def load_table(name: str) -> pl.DataFrame:
        table = dataset.get_table(name)
        is_selected = pl.col("season").is_between(first_season, last_season)
        return table.filter(is_selected) if "season" in table else table

    loaders = {name: partial(load_table, name) for name in dataset.loaders}
    return _ConformedDataset(dataset.source, loaders, season_in_progress=dataset.season_in_progress)


def _preload_context(dataset: Dataset, role: str, season: int) -> None:
    """Fill the caches that `build_projection` reads. Errors recur at that use."""
    _load_environment(dataset, role, season)
    derive_park_factors(dataset)


def build_projection(
    dataset: Dataset, role: str, season: int, forecast: Forecast, recent: pl.DataFrame
) -> Projection:
    """Set `forecast` in the run environment of the last whole season of the `recent` lines."""
    whole = recent.filter(pl.col("season").ne_missing(dataset.season_in_progress))
    league = whole.filter(pl.col("season") == pl.col("season").max())
    reference, league_group = league["season"][0], league["league_group"][0]
    environment = _load_environment(dataset, role, reference).filter(league_group=league_group)
    constants = {
        name: np.nan if value is None else value
        for name, value in environment.drop(ENVIRONMENT_KEYS).row(0, named=True).items()
    }
    parks = derive_park_factors(dataset).filter(season=reference).drop("season")
    players = (
        forecast.players.with_columns(pl.col("team", "league").str.extract("([^/]*)$"))
        .join(parks, on="team", how="left", maintain_order="left")
        .with_columns(park_factor=1 + _PARK_PERSISTENCE * (pl.col("park_factor").fill_null(1) - 1))
    )
    progress = measure_progress(dataset, season)
    remainder = 1 - progress if progress < 1 else 1
    time = pl.col(PLAYING_TIME[role])
    if (league.select(time.median()).item() or 0) > _MAXIMUM_PLAYER_TIME[role]:
        # These lines are totals of teams, whose playing time does not decline as a player's does.
        latest = whole.sort("season").group_by("player_id").agg(kept=remainder * time.last())
        players = players.join(latest, on="player_id", how="left", maintain_order="left")
        players = players.with_columns(playing_time=pl.coalesce("kept", "playing_time"))
    games = whole.select(pl.col("g").max()).item() or np.inf
    return Projection(
        season,
        replace(forecast, players=players),
        count_events(league, role, constants),
        games * remainder,
    )


def select_recent_lines(lines: pl.DataFrame, season: int, last_season: int) -> pl.DataFrame:
    """Return the lines that qualify a player for a projection of `season`."""
    return lines.filter(pl.col("season").is_between(season - HISTORY_SEASON_COUNT, last_season))


def _find_labels(
    dataset: Dataset, role: str, seasons: Sequence[int], league_group: str
) -> tuple[dict[int, int], dict[int, str]]:
    """Return the parameter set of each season that has one, and the reason for each other."""
    labels, reasons = {}, {}
    for season in seasons:
        last = get_last_season(dataset, season)
        if reason := find_season_defect(dataset, role, last, league_group, needs_history=False):
            reasons[season] = reason
        elif label := find_parameter_season(role, season - 1) or find_parameter_season(role, last):
            labels[season] = label
    return labels, reasons


def project_seasons(
    dataset: Dataset,
    role: str,
    seasons: Sequence[int],
    *,
    method: str | None = None,
    league_group: str = MAIN_GROUP,
    player_ids: Collection[str] | None = None,
) -> list[Projection]:
    """Project everyone, or those of `player_ids`, who played in the three seasons before.

    Without `method`, Marcel serves where the multi-season model cannot. A season is omitted if
    the one before has no lines, or if none of `player_ids` qualifies.
    """
    labels, reasons = (
        ({}, {}) if method == MARCEL else _find_labels(dataset, role, seasons, league_group)
    )
    last_season = get_last_season(dataset, max(seasons))
    if method == MARCEL:
        dataset = _restrict_seasons(dataset, min(seasons) - _MARCEL_LOOKBACK, last_season)
    preloading = start_concurrently(partial(_preload_context, dataset, role, seasons[0] - 1))
    first_season = min(seasons) - HISTORY_SEASON_COUNT
    if labels:
        first_season = min(first_season, min(labels.values()) - HISTORY_SEASONS)
        panel = build_panel(dataset, role, league_group, first_season, last_season)
        lines = panel.lines
    else:
        lines = _load_stints(dataset, role, league_group, range(first_season, last_season + 1))
    projections = []
    for season in seasons:
        last_season = get_last_season(dataset, season)
        recent = select_recent_lines(lines, season, last_season)
        listed = recent.filter(match_role(role) | (pl.col(PLAYING_TIME[role]) > 0))["player_id"]
        selected = (
            listed.unique().to_list() if player_ids is None else list({*listed} & {*player_ids})
        )
        if not selected or season - 1 not in recent["season"]:
            continue
        if season in labels:
            parameters = load_parameters(role, labels[season])
            forecast = forecast_multi_season(panel, parameters, season, last_season, selected)
        elif method in (None, MARCEL):
            forecast = forecast_marcel(
                recent, role, season, measure_progress(dataset, season), selected
            )
        else:
            raise InsufficientDataError(
                f"The multi-season method cannot project {season}: {reasons[season]}. "
                "Use --method marcel."
            )
        wait([preloading])
        projection = build_projection(dataset, role, season, forecast, recent)
        projections.append(replace(projection, fallback_reason=reasons.get(season)))
    return projections
