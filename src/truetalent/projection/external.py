"""Other systems' projections, joined to the players of a backtest."""

from dataclasses import replace

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.names import normalize_name
from truetalent.data.player_index import build_player_index
from truetalent.data.schema import PLAYER_SEASON
from truetalent.errors import InputError
from truetalent.projection.backtest import Backtest
from truetalent.projection.marcel import MARCEL
from truetalent.projection.scoring import SCORED_STATS
from truetalent.talent.multi_season.history import MULTI_SEASON


def _link_players(external: pl.DataFrame, scored: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    """Return one system's `projected` rate of the `scored` players, by identifier or name."""
    players = scored.select(PLAYER_SEASON).join(build_player_index(dataset), on="player_id")
    external = external.select(
        "season", "rate", key=normalize_name(pl.col("name")), source_id="player_id"
    )
    matches = []
    for left, right in (("source_id", "player_id"), ("source_id", "bbref_id"), ("key", "name_key")):
        external_keys, player_keys = [left, "season"], [right, "season"]
        matches.append(
            external.filter(pl.struct(external_keys).is_unique())
            .join(
                players.filter(pl.struct(player_keys).is_unique()),
                left_on=external_keys,
                right_on=player_keys,
                coalesce=False,
            )
            .select(*PLAYER_SEASON, projected="rate")
        )
    # A file's identifiers are of one kind, and some are valid in the other kind too.
    by_identifier = max(matches[:2], key=len)
    return pl.concat([by_identifier, matches[2]]).unique(PLAYER_SEASON, keep="first")


def add_external_systems(backtest: Backtest, external: pl.DataFrame, dataset: Dataset) -> Backtest:
    """Add the systems of `external`, and keep only the players whom one of them projects."""
    rows = backtest.rows.filter(stat=SCORED_STATS[backtest.role])
    external = external.filter(role=backtest.role)
    if external["season"].has_nulls() and backtest.rows["season"].n_unique() > 1:
        raise InputError(
            "The projections have no season column. Give one `season`, or label the file: "
            '`projections="2024=PATH"`.'
        )
    external = external.with_columns(pl.col("season").fill_null(rows["season"][0]))
    own = rows.filter(system=MULTI_SEASON).drop("projected", "is_covered", "coverage")
    frames = []
    for (system,), projected in external.sort("system").group_by("system", maintain_order=True):
        label = f"{system} (file)" if system in (MARCEL, MULTI_SEASON) else system
        matched = own.join(
            _link_players(projected, own, dataset), on=PLAYER_SEASON, maintain_order="left"
        )
        frames.append(matched.with_columns(system=pl.lit(label)))
    if not any(map(len, frames)):
        raise InputError(
            f"No {backtest.role} row of the projections matches a player in the scored seasons. "
            "Check `season` and `role`."
        )
    added = pl.concat(frames)
    common = rows.join(added, on=PLAYER_SEASON, how="semi", maintain_order="left")
    return replace(backtest, rows=pl.concat([common, added], how="diagonal"))
