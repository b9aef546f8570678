"""One player's career in one role: estimates by season, league ranks and the projection."""

from dataclasses import dataclass

import polars as pl

from truetalent.api.common.selection import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS, load_lines
from truetalent.api.common.support import is_supported, resolve_stat
from truetalent.api.estimation.fits import SeasonFit, fit_seasons
from truetalent.api.estimation.options import EstimatorOptions
from truetalent.api.estimation.tables import build_quality_sign, tabulate_fits
from truetalent.api.project import build_projections, tabulate_projections
from truetalent.errors import InsufficientDataError
from truetalent.lines import MAIN_GROUP, match_role
from truetalent.output.table import ESTIMATE_COLUMNS
from truetalent.schema import COUNTS, Dataset
from truetalent.stats.registry import MAIN_STATS, STATS, Stat

# Percentiles rank him among players with at least this share of the leader's trials.
_REGULAR_SHARE = 0.15


@dataclass(frozen=True)
class Career:
    """`rows` are his seasons, then any projection. `fits` are of his last season's league.

    `peer_fits` are of the season before, if his last is still in progress.
    """

    stat: Stat
    rows: pl.DataFrame
    fits: list[SeasonFit]
    peer_fits: list[SeasonFit]
    notes: tuple[str, ...]

    def rank_stats(self, interval: float) -> pl.DataFrame:
        """Return his last estimate of each stat, with its percentile among the regulars."""
        is_same = pl.col("player_id") == self.rows["player_id"][0]
        is_player = is_same & pl.col("season").eq_missing(self.fits[0].season)
        quality = build_quality_sign(self.stat.role) * pl.col("estimate")
        is_regular = (pl.col("trials") >= _REGULAR_SHARE * pl.max("trials")) & ~is_same
        share = (quality < quality.filter(is_player).first()).filter(is_regular).mean().over("stat")
        rows = tabulate_fits(self.fits + self.peer_fits, interval).with_columns(
            percentile=100 * share
        )
        return rows.filter(is_player)


def _fit_last_season(
    dataset: Dataset, lines: pl.DataFrame, last: pl.DataFrame, stat: Stat
) -> list[SeasonFit]:
    keys = last.select("season", "league_group", is_in_role=match_role(stat.role))
    league = lines.with_columns(is_in_role=match_role(stat.role)).join(
        keys, on=keys.columns, how="semi", nulls_equal=True
    )
    stats = [s for s in dict.fromkeys((stat, *MAIN_STATS[stat.role])) if is_supported(last, s)]
    try:
        return fit_seasons(dataset, league, stats, EstimatorOptions())[0] if stats else []
    except InsufficientDataError:
        # The career's own fit has already noted that this season is skipped.
        return []


def _project_line(
    dataset: Dataset, last: pl.DataFrame, stat: Stat, season: int, interval: float
) -> pl.DataFrame:
    group = last["league_group"][0]
    league = None if group == MAIN_GROUP else group
    projections = build_projections(
        dataset, stat.role, season, league=league, player_ids=last["player_id"].to_list()
    )
    rows = tabulate_projections(dataset, stat.role, projections, interval)
    bounds = {
        side: name for side in ("lower", "upper") if (name := f"{stat.name}_{side}") in rows.columns
    }
    return rows.with_columns(estimate=stat.name, **bounds, is_projection=True)


def build_career(
    dataset: Dataset,
    player_id: str,
    role: str,
    stat_name: str | None,
    seasons: list[int | None],
    projected_season: int | None,
    interval: float,
) -> Career:
    """Return his `seasons` with the default method's estimates of the stat."""
    lines = load_lines(dataset, role, seasons, all_groups=True)
    own = lines.filter(player_id=player_id).sort("season")
    stat = resolve_stat(dataset, own, role, stat_name)
    fits, notes = fit_seasons(dataset, lines, [stat], EstimatorOptions(), [player_id])
    estimates = tabulate_fits(fits, interval).select(
        "season", "trials", *ESTIMATE_COLUMNS, "luck", "method"
    )
    rows = own.join(estimates, on="season", how="left", nulls_equal=True, maintain_order="left")
    rows = rows.with_columns(is_projection=False, war=pl.lit(None, pl.Float64))
    if projected_season is not None:
        try:
            projection = _project_line(dataset, own.tail(1), stat, projected_season, interval)
            rows = pl.concat([rows, projection], how="diagonal_relaxed")
        except InsufficientDataError as error:
            notes.append(f"No {role} projection: {error}")
    rows = rows.with_columns(role=pl.lit(role), stat=pl.lit(stat.name)).select(
        *(
            *IDENTITY_COLUMNS,
            "role",
            "is_projection",
            "age",
            "position",
            *COUNTS[role],
            *STATS[role],
        ),
        *("stat", "trials", *ESTIMATE_COLUMNS, "luck", "method", *EXTERNAL_IDENTIFIERS, "war"),
    )
    last, peer_fits = own.tail(1), []
    if (season := last["season"][0]) is not None and season == dataset.season_in_progress:
        previous = load_lines(dataset, role, [season - 1], all_groups=True)
        peer_fits = _fit_last_season(
            dataset, previous, last.with_columns(season=pl.col("season") - 1), stat
        )
    return Career(stat, rows, _fit_last_season(dataset, lines, last, stat), peer_fits, tuple(notes))
