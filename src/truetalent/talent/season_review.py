"""The talent of all of one season's players, in every stat that describes them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from truetalent.data.lines import LINE_KEYS, join_left
from truetalent.data.population import describe_leagues
from truetalent.errors import InsufficientDataError, TrueTalentError
from truetalent.providers.major_leaguers import Recognition
from truetalent.stats.columns import build_average
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.stats.registry import Stat
from truetalent.stats.support import StatOption, add_profile_stats, resolve_stats
from truetalent.talent.estimator_options import EstimatorChoice
from truetalent.talent.members import select_reference_lines
from truetalent.talent.partial_files import embed_lines
from truetalent.talent.posterior import Posterior
from truetalent.talent.rankings import estimate_percentiles, summarize_order

_ESTIMATE_SCHEMA = dict.fromkeys(("estimate", "lower", "upper", "luck", "percentile"), pl.Float64)


@dataclass(frozen=True)
class RoleReview:
    """`rows` has every line of each stat, estimated or not. `careers` has the first stat's history.

    `leagues` has each league group's `name`, and its average of each stat.
    """

    stats: list[Stat]
    rows: dict[str, pl.DataFrame]
    careers: pl.DataFrame
    leagues: dict[str, dict[str, Any]]
    notes: tuple[str, ...]


def _estimate(
    choice: EstimatorChoice, lines: PlayerSeasons, shown: pl.DataFrame, stats: list[Stat]
) -> Posterior:
    fit = choice.estimator.fit(lines.select_peers(shown), stats)
    return fit.predict(replace(lines, frame=shown))


def _estimate_careers(
    choice: EstimatorChoice,
    lines: PlayerSeasons,
    shown: pl.DataFrame,
    stat: Stat,
    interval: float,
    recognition: Recognition | None,
) -> pl.DataFrame:
    """Return the estimates of the `shown` players' earlier seasons."""
    is_shown = pl.col("player_id").is_in(shown["player_id"].implode())
    is_earlier = pl.col("season") < (lines.population.seasons[0] or 0)
    seasons = lines.dataset.get_table(lines.role).filter(is_shown, is_earlier)["season"].unique()
    with suppress(InsufficientDataError):
        if len(seasons):
            population = replace(lines.population, seasons=tuple(seasons.sort()), leagues=())
            earlier, own = embed_lines(build_player_seasons(lines.dataset, population), recognition)
            own = own.filter(is_shown, "is_in_role")
            return _estimate(choice, earlier, own, [stat]).summarize_stats(interval)
    return pl.DataFrame()


def _list_stats(
    choice: EstimatorChoice, lines: PlayerSeasons, shown: pl.DataFrame, stat: StatOption
) -> list[Stat]:
    """Return the profile's stats. A given prior must support the first, and may omit the others."""
    stats = add_profile_stats(shown, resolve_stats(lines.dataset, shown, lines.role, stat))
    if choice.is_fitted:
        return stats
    _estimate(choice, lines, shown, stats[:1])
    for other in stats[1:]:
        try:
            _estimate(choice, lines, shown, [other])
        except TrueTalentError:
            stats.remove(other)
    return stats


def review_role(
    lines: PlayerSeasons,
    choice: EstimatorChoice,
    interval: float,
    recognition: Recognition | None,
    *,
    is_roster: bool,
) -> RoleReview:
    """Estimate one season's `lines`. A roster keeps pitchers who bat, and gets its order."""
    league, shown = embed_lines(lines, recognition)
    shown = shown if is_roster or not shown["is_in_role"].any() else shown.filter("is_in_role")
    peers, keys = league.select_peers(shown), [*LINE_KEYS, "stat"]
    stats = _list_stats(choice, peers, shown, choice.imply_stat(None, None)[1])
    try:
        posterior, estimates = estimate_percentiles(choice.estimator, peers, stats, interval)
    except InsufficientDataError as error:
        estimates = shown.clear().select(*LINE_KEYS, stat=pl.lit(""))
        estimates = estimates.hstack(pl.DataFrame(schema=_ESTIMATE_SCHEMA))
        careers, notes = pl.DataFrame(), [str(error)]
    else:
        earlier = _estimate_careers(choice, lines, shown, stats[0], interval, recognition)
        latest = estimates.filter(stat=stats[0].name).join(shown, on="player_id", how="semi")
        careers, notes = pl.concat([earlier, latest], how="diagonal"), posterior.list_notes()
        estimates = estimates.select(*keys, *_ESTIMATE_SCHEMA)
        if is_roster:
            estimates = estimates.hstack(summarize_order(posterior, interval))
    rows = {
        stat.name: join_left(
            shown.with_columns(stat=pl.lit(stat.name), observed=stat.name), estimates, keys
        )
        for stat in stats
    }
    leagues = {}
    for (name,), group in peers.frame.partition_by("league_group", as_dict=True).items():
        reference = select_reference_lines(replace(peers, frame=group))
        averages = reference.select(**{stat.name: build_average(stat) for stat in stats})
        leagues[str(name)] = averages.row(0, named=True) | {"name": describe_leagues(reference)}
    return RoleReview(stats, rows, careers, leagues, tuple(notes))
