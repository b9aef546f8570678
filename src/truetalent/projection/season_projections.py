"""Projections of any seasons, each from the seasons before it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.population import Population
from truetalent.data.season_progress import measure_progress
from truetalent.errors import InsufficientDataError
from truetalent.projection.advance import advance_histories, filter_careers
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, Forecast
from truetalent.projection.league_turnover import is_fitted_league, rescale_playing_time
from truetalent.projection.marcel import MARCEL, forecast_marcel
from truetalent.projection.play_correction import correct_histories
from truetalent.projection.projected_lines import Projection
from truetalent.projection.time_distribution import TIME_TABLE, TIME_TABLE_SHAPE
from truetalent.roles import PLAYING_TIME
from truetalent.stats.events import count_events, summarize_league
from truetalent.stats.parks import derive_park_factors
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.history import HISTORY_SEASONS, MULTI_SEASON
from truetalent.talent.multi_season.limitations import find_season_limitation
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import (
    Parameters,
    find_parameter_season,
    list_parameter_seasons,
    load_parameters,
)

PROJECTION_METHODS = (MULTI_SEASON, MARCEL)
# The share of a park's effect that the next season keeps, since players change teams.
_PARK_PERSISTENCE = 0.7
# No league's median player has this many PA or outs in a season.
_MAXIMUM_PLAYER_TIME = {"batting": 800, "pitching": 1200}


def get_last_season(dataset: Dataset, season: int) -> int:
    """Return the last season that a projection of `season` sees."""
    return season if season == dataset.season_in_progress else season - 1


def build_projection(recent: PlayerSeasons, season: int, forecast: Forecast) -> Projection:
    """Set `forecast` in the run environment of the last whole season of the `recent` lines."""
    dataset, role = recent.dataset, recent.role
    whole = recent.frame.filter(pl.col("season").ne_missing(dataset.season_in_progress))
    league = whole.filter(pl.col("season") == pl.col("season").max())
    parks = derive_park_factors(dataset).filter(season=league["season"][0]).drop("season")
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
        constant = {TIME_TABLE: np.ones(TIME_TABLE_SHAPE)}
        forecast = replace(forecast, calibration={**forecast.calibration, **constant})
    games = whole.select(pl.col("g").max()).item() or np.inf
    return Projection(
        role,
        season,
        replace(forecast, players=players),
        summarize_league(league, role),
        count_events(league, role).sum(),
        games * remainder,
        max(whole.select(time.max()).item() or 0, 1) * remainder,
    )


def select_recent_lines(lines: PlayerSeasons, season: int) -> PlayerSeasons:
    """Return the lines that qualify a player for a projection of `season`."""
    last_season = get_last_season(lines.dataset, season)
    return lines.filter(pl.col("season").is_between(season - HISTORY_SEASON_COUNT, last_season))


def load_group_lines(
    dataset: Dataset, role: str, seasons: Sequence[int], league_group: str
) -> PlayerSeasons:
    """Return a league group's lines of `seasons` and of those that their projections start from."""
    years = tuple(range(min(seasons) - HISTORY_SEASON_COUNT, max(seasons) + 1))
    lines = build_player_seasons(dataset.get_imputed(), Population(role, years))
    return lines.filter(league_group=league_group)


def _choose_parameter_season(role: str, season: int) -> int:
    """Return the latest set that saw nothing of `season`, or else the first."""
    return find_parameter_season(role, season - 1) or list_parameter_seasons(role)[0]


def _load_marcel_calibration(role: str, season: int) -> Parameters:
    """Return the calibration of Marcel's counts and playing time from before `season`, if any."""
    last_season, prefix = find_parameter_season(role, season - 1), f"{MARCEL}/"
    parameters = {} if last_season is None else load_parameters(role, last_season)
    return {k.removeprefix(prefix): v for k, v in parameters.items() if k.startswith(prefix)}


def project_seasons(
    lines: PlayerSeasons,
    seasons: Sequence[int],
    method: str | None = None,
    player_ids: Collection[str] | None = None,
) -> list[Projection]:
    """Project everyone, or those of `player_ids`, who played in the three seasons before.

    `lines` come from `load_group_lines`. Without `method`, Marcel replaces the multi-season model
    where that cannot apply. A season is omitted if the one before has no lines, or if none of
    `player_ids` qualifies.
    """
    dataset, role, projections = lines.dataset, lines.role, []
    for season in seasons:
        recent, last_season = select_recent_lines(lines, season), get_last_season(dataset, season)
        listed = set(
            recent.frame.filter(pl.col("is_in_role") | (pl.col(PLAYING_TIME[role]) > 0))[
                "player_id"
            ]
        )
        selected = listed if player_ids is None else listed & set(player_ids)
        if not selected or season - 1 not in recent.frame["season"]:
            continue
        group, reason = recent.frame["league_group"][0], None
        if method != MARCEL:
            reason = find_season_limitation(dataset, role, last_season, group, needs_history=False)
        if reason and method:
            raise InsufficientDataError(
                f'The multi-season method cannot project {season}: {reason}. Use `method="marcel"`.'
            )
        is_rescaled = method != MARCEL and last_season < season and not is_fitted_league(recent)
        listed = listed if is_rescaled else selected
        if reason or method == MARCEL:
            progress = measure_progress(dataset, season)
            forecast = forecast_marcel(recent.frame, role, season, progress, listed)
            if not is_rescaled:
                forecast = replace(forecast, calibration=_load_marcel_calibration(role, season))
        else:
            first = _choose_parameter_season(role, min(seasons)) - HISTORY_SEASONS
            panel = build_panel(dataset, role, group, first, get_last_season(dataset, max(seasons)))
            parameters = load_parameters(role, _choose_parameter_season(role, season))
            years = range(int(parameters["last_season"]) - HISTORY_SEASONS, last_season + 1)
            is_listed = panel.lines["player_id"].is_in(list(listed)).to_numpy()
            histories = filter_careers(panel, parameters, years, is_listed)
            histories = correct_histories(dataset, histories, season)
            forecast = advance_histories(histories, parameters, season, last_season)
        if is_rescaled:
            forecast = rescale_playing_time(forecast, recent).select_players(selected)
        projections.append(
            replace(build_projection(recent, season, forecast), fallback_reason=reason)
        )
    return projections
