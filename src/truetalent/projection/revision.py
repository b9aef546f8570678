"""A projection revised by the user's files: new players, teams, a blend, then playing time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import compute_weighted_mean, join_left
from truetalent.data.schema import IDENTITY_COLUMNS, conform_table
from truetalent.errors import InputError
from truetalent.projection.blending import blend_players, estimate_time, join_own_rates
from truetalent.projection.forecast import FORECAST_IDENTITY
from truetalent.projection.projected_lines import Projection
from truetalent.projection.user_inputs import UserInputs
from truetalent.providers.parsing.source_table import abbreviate_list
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.stats.parks import derive_park_factors

_LISTED_NAME_COUNT = 40
# Hits vary with this power of a park's runs, which leaves wRC+ about the same in any park.
_HIT_EXPONENT = 0.6
# A player without history is as uncertain as this quantile of the others.
_NEWCOMER_QUANTILE = 0.9
_OUTS_PER_START, _OUTS_PER_RELIEF = 16, 3.2


def _link_tables(
    tables: Sequence[pl.DataFrame], history: Dataset, role: str, season: int
) -> pl.DataFrame:
    from truetalent.providers.forecast_links import link_forecast_rows

    frames = []
    for table in tables:
        rows = table.filter(season=season) if table["season"].n_unique() > 1 else table
        if rows.is_empty():
            raise InputError(f"{table['source'][0]} has several seasons, but not {season}.")
        frames.append(link_forecast_rows(rows, history, role, season))
    return pl.concat(frames, how="diagonal_relaxed")


def _describe_rows(label: str, rows: pl.DataFrame, column: str = "name") -> list[str]:
    names = rows[column].unique(maintain_order=True)
    return [f"{label}: {abbreviate_list(names, _LISTED_NAME_COUNT)}."] if len(names) else []


def _describe_unused(parameter: str, rows: pl.DataFrame) -> list[str]:
    is_unknown = pl.col("team").is_null() & pl.col("team_label").str.contains(r"^[^\W\d]")
    return [
        *_describe_rows(
            f"Ambiguous rows of `{parameter}`, skipped (add a team, age or identifier)",
            rows.filter("is_ambiguous"),
        ),
        *_describe_rows(
            f"Rows of `{parameter}` taken for the namesake who played most",
            rows.filter("is_presumed"),
        ),
        *_describe_rows(
            f"Unknown teams of `{parameter}`, ignored", rows.filter(is_unknown), "team_label"
        ),
    ]


def _replace_players(projection: Projection, players: pl.DataFrame) -> Projection:
    return replace(projection, forecast=replace(projection.forecast, players=players))


def _add_newcomers(projection: Projection, rows: pl.DataFrame) -> Projection:
    """Append `rows` as average players in a neutral park, with `has_history` false."""
    forecast, role = projection.forecast, projection.role
    players, count = forecast.players, forecast.players.height
    if forecast.covariance is not None:
        uncertainty = np.trace(forecast.covariance, axis1=1, axis2=2)
    else:
        uncertainty = np.zeros(count) if forecast.evidence is None else -forecast.evidence
    template = np.argsort(uncertainty, kind="stable")[int(_NEWCOMER_QUANTILE * count)]
    average = players.select(
        *(compute_weighted_mean(pl.col(n), pl.col("playing_time")).alias(n) for n in COUNTS[role]),
        league_group=pl.first("league_group"),
        is_batter=role == "batting",
        park_factor=1.0,
        playing_time=0.0,
        has_history=False,
    )
    added = rows.select(n for n in (*FORECAST_IDENTITY, "age") if n in rows and n != "team")
    if role == "pitching":
        added = added.with_columns(position=pl.lit("P"))
    frames = [players.with_columns(has_history=True), added.join(average, how="cross")]
    extended = projection.select_rows(np.r_[:count, np.full(rows.height, template)])
    return _replace_players(extended, pl.concat(frames, how="diagonal_relaxed"))


def _move_players(
    players: pl.DataFrame, rows: pl.DataFrame, parks: pl.DataFrame, role: str
) -> pl.DataFrame:
    """Apply the teams and positions of `rows`. A new park scales hits and runs."""
    stated = rows.group_by("player_id").agg(
        pl.col("team", "league", "positions").first(ignore_nulls=True).name.prefix("new_")
    )
    stated = join_left(stated, parks.select(new_team="team", new_park="park_factor"), ["new_team"])
    is_moved = pl.col("new_team").is_not_null() & pl.col("new_team").ne_missing(pl.col("team"))
    park = pl.when(is_moved).then(pl.col("new_park").fill_null(1)).otherwise("park_factor")
    ratio, positions = park / pl.col("park_factor"), pl.col("new_positions")
    # The model's own position, as `project` exports it, leaves a player's other positions.
    assigned = pl.when(positions.list.join("/").ne_missing(pl.col("position"))).then(positions)
    changes = {
        "team": pl.coalesce("new_team", "team"),
        "league": pl.when(is_moved).then(pl.coalesce("new_league", "league")).otherwise("league"),
        "park_factor": park,
        "assigned_positions": pl.coalesce(assigned, "^assigned_positions$"),
    }
    if role == "batting":
        group = pl.col("position").replace(["LF", "CF", "RF"], "OF")
        is_listed = positions.list.contains(pl.col("position")) | positions.list.contains(group)
        moved = pl.when(~is_listed.fill_null(False)).then(positions.list.first())
        changes["position"] = pl.coalesce(moved, "position")
        changes["assigned_position"] = pl.coalesce(moved, "^assigned_position$")
    else:
        changes["bf"] = pl.col("bf") + pl.col("h").fill_null(0) * (ratio**_HIT_EXPONENT - 1)
    return (
        join_left(players, stated, ["player_id"])
        .with_columns(
            pl.col("^(h|doubles|triples|hr)$") * ratio**_HIT_EXPONENT,
            pl.col("^(r|er|rbi)$") * ratio,
            **changes,
        )
        .drop("^new_.*$")
    )


def _check_distinct(rows: pl.DataFrame, role: str) -> None:
    values = pl.struct("^(pa|ab|outs|gs|sv)$").n_unique().over("player_id")
    for row in rows.filter(values > 1, ~pl.col("player_id").is_first_distinct()).iter_rows(
        named=True
    ):
        raise InputError(
            f"{row['source']}, row {row['_row']}: {row['name']} already has another {role} row in "
            "`playing_time`. Keep one."
        )


def _fix_playing_time(projection: Projection, rows: pl.DataFrame) -> Projection:
    """Fix the playing time, games, starts and saves that `rows` give."""
    role, players = projection.role, projection.forecast.players
    given = join_own_rates(rows.unique("player_id", keep="first"), players, role).select(
        "player_id", pl.col("^(g|gs|sv)$").name.prefix("given_"), given_time=estimate_time(role)
    )
    joined = join_left(players, given, ["player_id"])
    time = pl.coalesce("given_time", "playing_time").clip(1e-9)
    rates = {"g": pl.coalesce(pl.col("given_g") / time, "g")}
    if role == "pitching":
        starts, saves = pl.col("given_gs") / time, pl.col("given_sv") / time
        # Saves imply relief, so a closer without stated starts makes none.
        starts = pl.coalesce(starts, pl.when(saves > pl.col("g") - pl.col("gs")).then(0))
        relief = (1 - _OUTS_PER_START * starts).clip(0) / _OUTS_PER_RELIEF
        games = pl.coalesce(pl.col("given_g") / time, starts + relief, "g")
        starts, own_relief = pl.coalesce(starts, "gs"), (pl.col("g") - pl.col("gs")).clip(1e-9)
        relief_share = ((games - starts) / own_relief).clip(0, 1).fill_null(1)
        saves = pl.coalesce(saves, pl.col("sv") * relief_share)
        least = starts + saves
        rates = {
            "g": pl.when(least > games).then(least).otherwise(games),
            "gs": starts,
            "sv": saves,
        }
    revised = _replace_players(projection, joined.with_columns(**rates).select(players.columns))
    return replace(revised, playing_time=joined["given_time"].to_numpy())


def apply_user_inputs(history: Dataset, projection: Projection, inputs: UserInputs) -> Projection:
    """Return `projection` revised by the files of its role, with notes on the rows not used."""
    role, season, notes = projection.role, projection.season, []
    if role not in inputs.roles:
        return projection
    assert season is not None
    parks = derive_park_factors(history).filter(season=season - 1)
    if role in inputs.blend:
        rows = _link_tables(inputs.blend[role], history, role, season)
        notes += _describe_unused("blend", rows)
        rows, time = rows.filter(~pl.col("is_ambiguous")), pl.coalesce("^(pa|ab|outs|bf)$")
        added = rows.join(projection.forecast.players, on="player_id", how="anti").filter(time > 0)
        added = added.sort(-time, "player_id").unique(
            "player_id", keep="first", maintain_order=True
        )
        projection = _add_newcomers(projection, added)
        players = _move_players(projection.forecast.players, rows, parks, role)
        weight = pl.when("has_history").then(inputs.blend_weight).otherwise(1)
        projection = _replace_players(projection, blend_players(players, rows, role, weight))
        count = rows["player_id"].is_in(players["player_id"].implode()).sum() - added.height
        notes += [
            f"`blend` weighs {inputs.blend_weight:.0%}; {role} rows used: {count:,}.",
            *_describe_rows(f"Without recent {role}, so projected by `blend` alone", added),
        ]
    if role in inputs.playing_time:
        rows = _link_tables(inputs.playing_time[role], history, role, season)
        notes += _describe_unused("playing_time", rows)
        rows = rows.filter(~pl.col("is_ambiguous"))
        players = projection.forecast.players
        absent = rows.join(players, on="player_id", how="anti", maintain_order="left")
        is_lost = pl.col("is_new") | (pl.coalesce("^(pa|ab|outs|bf)$") > 0)
        label = "Unmatched rows of `playing_time`, skipped (`blend` adds players without history)"
        notes += _describe_rows(label, absent.filter(is_lost))
        _check_distinct(rows, role)
        projection = _replace_players(projection, _move_players(players, rows, parks, role))
        projection = _fix_playing_time(projection, rows)
    return replace(projection, notes=tuple(notes))


def add_new_players(dataset: Dataset, projections: Sequence[Projection]) -> Dataset:
    """Return `dataset` with lines for the players whom a blend added, so that names find them."""
    loaders = {name: partial(dataset.get_table, name) for name in dataset.loaders}
    for item in (item for item in projections if "has_history" in item.lines):
        names = (*IDENTITY_COLUMNS, PLAYING_TIME[item.role])
        added = conform_table(item.lines.filter(has_history=False).select(names), item.role)
        loaders[item.role] = partial(pl.concat, [loaders[item.role](), added], how="diagonal")
    has_added = any("has_history" in item.lines for item in projections)
    return replace(dataset, loaders=loaders) if has_added else dataset
