"""Other systems' projections, joined to the players of a backtest."""

from dataclasses import replace

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.player_index import build_player_index
from truetalent.data.schema import PLAYER_SEASON
from truetalent.errors import InputError
from truetalent.projection.backtest import Backtest
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import SCORED_STATS
from truetalent.projection.user_inputs import DEFAULT_BLEND_WEIGHT
from truetalent.providers.forecast_links import link_forecast_rows
from truetalent.talent.multi_season.history import MULTI_SEASON


def _link_season(external: pl.DataFrame, dataset: Dataset, role: str) -> pl.DataFrame:
    """Return one season's rows under the dataset's identifiers."""
    players, identifiers = build_player_index(dataset), external["player_id"]
    own_count, bbref_count = (
        identifiers.is_in(players[name].implode()).sum() for name in ("player_id", "bbref_id")
    )
    if own_count == external.height:
        return external
    # A file's identifiers are of one kind, and some are valid in the other kind too.
    if bbref_count > own_count:
        external = external.with_columns(bbref_id="player_id")
    return link_forecast_rows(external, dataset, role, external["season"][0])


def add_external_systems(backtest: Backtest, external: pl.DataFrame, dataset: Dataset) -> Backtest:
    """Add the systems of `external` and their blends, and keep only the players that they have."""
    rows = backtest.rows.filter(stat=SCORED_STATS[backtest.role])
    external = external.filter(role=backtest.role)
    if external["season"].has_nulls() and backtest.rows["season"].n_unique() > 1:
        raise InputError(
            "The projections have no season column. Give one `season`, or label the file: "
            '`projections="2024=PATH"`.'
        )
    external = external.with_columns(pl.col("season").fill_null(rows["season"][0]))
    external = external.filter(pl.col("season").is_in(rows["season"].unique().implode()))
    own = rows.filter(system=MULTI_SEASON).drop("projected", "is_covered", "coverage")
    frames = []
    for (system,), projected in external.sort("system").group_by("system", maintain_order=True):
        label = f"{system} (file)" if system in (MARCEL, MULTI_SEASON) else system
        rates = pl.concat(
            _link_season(part, dataset, backtest.role).select(*PLAYER_SEASON, projected="rate")
            for part in projected.partition_by("season")
        ).unique(PLAYER_SEASON, keep="none")
        matched = own.join(rates, on=PLAYER_SEASON, maintain_order="left")
        blended = pl.col("default") + DEFAULT_BLEND_WEIGHT * (
            pl.col("projected") - pl.col("default")
        )
        frames.append(matched.with_columns(system=pl.lit(label)))
        frames.append(matched.with_columns(system=pl.lit(f"blend with {label}"), projected=blended))
    if not any(map(len, frames)):
        raise InputError(
            f"No {backtest.role} row of the projections matches a player in the scored seasons. "
            "Check `season` and `role`."
        )
    added = pl.concat(frames)
    common = rows.join(added, on=PLAYER_SEASON, how="semi", maintain_order="left")
    return replace(backtest, rows=pl.concat([common, added], how="diagonal"))
