"""The talent of all of one season's players, in every stat that describes them."""

from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from truetalent.data.lines import LINE_KEYS, join_left
from truetalent.data.population import describe_leagues
from truetalent.errors import InsufficientDataError, TrueTalentError
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.stats.registry import Stat
from truetalent.stats.support import StatOption, add_profile_stats, resolve_stats
from truetalent.talent.estimator_options import EstimatorChoice
from truetalent.talent.posterior import Posterior
from truetalent.talent.rankings import add_percentiles, summarize_order

_ESTIMATE_SCHEMA = dict.fromkeys(("estimate", "lower", "upper", "luck", "percentile"), pl.Float64)


@dataclass(frozen=True)
class RoleReview:
    """`rows` has every line of each stat, estimated or not. `careers` has the first stat's history.

    `peers` names the leagues of each league group.
    """

    stats: list[Stat]
    rows: dict[str, pl.DataFrame]
    careers: pl.DataFrame
    peers: dict[str, str]
    notes: tuple[str, ...]


def _estimate(
    choice: EstimatorChoice, lines: PlayerSeasons, shown: pl.DataFrame, stats: list[Stat]
) -> Posterior:
    fit = choice.estimator.fit(lines.select_peers(shown), stats)
    return fit.predict(replace(lines, frame=shown))


def _estimate_careers(
    choice: EstimatorChoice, lines: PlayerSeasons, shown: pl.DataFrame, stat: Stat, interval: float
) -> pl.DataFrame:
    """Return the estimates of the `shown` players' earlier seasons."""
    is_shown = pl.col("player_id").is_in(shown["player_id"].implode())
    is_earlier = pl.col("season") < (lines.population.seasons[0] or 0)
    seasons = lines.dataset.get_table(lines.role).filter(is_shown, is_earlier)["season"].unique()
    with suppress(InsufficientDataError):
        if len(seasons):
            population = replace(lines.population, seasons=tuple(seasons.sort()), leagues=())
            earlier = build_player_seasons(lines.dataset, population)
            own = earlier.frame.filter(is_shown, "is_in_role")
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
    lines: PlayerSeasons, choice: EstimatorChoice, interval: float, *, is_roster: bool
) -> RoleReview:
    """Estimate one season's `lines`. A roster keeps pitchers who bat, and gets its order."""
    shown = lines.frame if is_roster else lines.frame.filter("is_in_role")
    stats = _list_stats(choice, lines, shown, choice.imply_stat(None, None)[1])
    keys, notes = [*LINE_KEYS, "stat"], tuple[str, ...]()
    try:
        posterior = _estimate(choice, lines, shown, stats)
    except InsufficientDataError as error:
        estimates = shown.clear().select(*LINE_KEYS, stat=pl.lit(""))
        estimates, notes = estimates.hstack(pl.DataFrame(schema=_ESTIMATE_SCHEMA)), (str(error),)
        careers = pl.DataFrame()
    else:
        estimates = add_percentiles(posterior.summarize_stats(interval), lines.role)
        earlier = _estimate_careers(choice, lines, shown, stats[0], interval)
        careers = pl.concat([earlier, estimates.filter(stat=stats[0].name)], how="diagonal")
        estimates, notes = estimates.select(*keys, *_ESTIMATE_SCHEMA), (*posterior.list_notes(),)
        if is_roster:
            estimates = estimates.hstack(summarize_order(posterior, interval))
    rows = {
        stat.name: join_left(
            shown.with_columns(stat=pl.lit(stat.name), observed=stat.name), estimates, keys
        )
        for stat in stats
    }
    groups = shown.partition_by("league_group", as_dict=True)
    peers = {str(key[0]): describe_leagues(group) for key, group in groups.items()}
    return RoleReview(stats, rows, careers, peers, notes)
