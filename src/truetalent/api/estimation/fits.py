"""Talent estimates for any lines: each season and league group gets its own population."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.api.common.options import describe_seasons
from truetalent.api.common.selection import load_lines
from truetalent.api.common.support import get_base_stat, match_recorded
from truetalent.api.estimation.options import EstimatorOptions
from truetalent.api.estimation.population import (
    Population,
    check_prior_applies,
    list_event_counts,
    observe_lines,
)
from truetalent.arrays import FloatArray
from truetalent.errors import InsufficientDataError
from truetalent.lines import match_role
from truetalent.output.progress import track_progress
from truetalent.schema import Dataset
from truetalent.stats.columns import add_stats
from truetalent.stats.registry import STATS, Stat
from truetalent.talent.multi_season.estimate import estimate_event_rates, find_unsupported_reason
from truetalent.talent.observations import Observations
from truetalent.talent.posterior import DirichletPosterior, EventPosterior, StatPosterior
from truetalent.talent.prior import (
    EVENT_METHODS,
    Prior,
    fit_residual,
    summarize_events,
    update_events,
    update_stat,
)
from truetalent.talent.registry import MULTI_SEASON

_GROUP_KEYS = ["season", "league_group", "_is_in_role"]


@dataclass(frozen=True)
class SeasonFit:
    """One population's estimates of one stat, row for row with `lines`.

    The multi-season method has `filtered` event rates, and the others a `prior`. `stat` may be a
    function of the observations' stat, as wRC+ is of wOBA.
    """

    stat: Stat
    lines: pl.DataFrame
    observations: Observations
    population: Population
    prior: Prior | None = None
    filtered: EventPosterior | None = None
    fallback_reason: str | None = None

    @property
    def season(self) -> int | None:
        """The lines' season."""
        season: int | None = self.lines["season"][0]
        return season

    @property
    def method(self) -> str:
        """The estimator's name."""
        return MULTI_SEASON if self.prior is None else self.prior.method

    @property
    def description(self) -> str:
        """The population behind the estimates."""
        if self.prior is None:
            return f"{self.population.description}, and their earlier seasons"
        return self.prior.population

    @cached_property
    def events(self) -> EventPosterior | DirichletPosterior:
        """Each line's posterior event rates."""
        if self.prior is not None:
            return update_events(self.prior.model, self.observations)
        assert self.filtered is not None
        return self.filtered

    @cached_property
    def posterior(self) -> StatPosterior:
        """Each line's posterior talent in the observations' stat."""
        if self.prior is not None:
            return update_stat(self.prior, self.observations)
        residual = fit_residual(self.population.members)
        posterior = summarize_events(self.events, self.observations, residual)
        # The filter cannot see a wOBA that comes without its counts.
        return (
            posterior
            if self.observations.has_events
            else self.observations.sample.update(posterior)
        )


@dataclass(frozen=True)
class _Group:
    """One season and league group: the lines to estimate, and those that form the population."""

    lines: pl.DataFrame
    candidates: pl.DataFrame
    fallback_reason: str | None = None
    filtered: EventPosterior | None = None


def _split_groups(
    dataset: Dataset, role: str, lines: pl.DataFrame, player_ids: Collection[str] | None
) -> Iterator[_Group]:
    is_selected = (
        pl.lit(True) if player_ids is None else pl.col("player_id").is_in(list(player_ids))
    )
    flagged = lines.with_columns(_is_in_role=match_role(role), _is_selected=is_selected)
    groups = flagged.sort(*_GROUP_KEYS, "player_id").partition_by(_GROUP_KEYS, as_dict=True)
    for (season, _, is_in_role), candidates in groups.items():
        selected = candidates if player_ids is None else candidates.filter("_is_selected")
        if selected.is_empty():
            continue
        if season is not None and season == dataset.season_in_progress:
            # A season in progress may list only a few players, or only the leaders.
            previous = load_lines(dataset, role, [season - 1]).filter(
                match_role(role) == is_in_role
            )
            candidates = previous if previous.height else candidates
        yield _Group(selected, candidates)


def _filter_histories(dataset: Dataset, role: str, groups: Sequence[_Group]) -> list[_Group]:
    """Add the multi-season posterior, in one pass, to the groups that the model can serve."""
    reasons = [
        find_unsupported_reason(dataset, role, group.lines)
        if group.lines["_is_in_role"][0]
        else "it covers players in their main role only"
        for group in groups
    ]
    served = [group.lines for group, reason in zip(groups, reasons, strict=True) if reason is None]
    posterior = (
        estimate_event_rates(dataset, role, pl.concat(served, rechunk=True)) if served else None
    )
    results, offset = [], 0
    for group, reason in zip(groups, reasons, strict=True):
        if reason is not None or posterior is None:
            results.append(replace(group, fallback_reason=reason))
            continue
        rows = slice(offset, offset := offset + group.lines.height)
        filtered = EventPosterior(posterior.rates[rows], posterior.covariance[rows])
        results.append(replace(group, filtered=filtered))
    return results


def _fit_group(dataset: Dataset, group: _Group, stat: Stat, options: EstimatorOptions) -> SeasonFit:
    base, saved, lines = get_base_stat(stat), options.prior, group.lines
    if isinstance(saved, Prior) and saved.league is not None and saved.role == stat.role:
        lines = add_stats(lines.with_columns(**saved.league.constants), stat.role)
    is_recorded = lines.select(match_recorded(lines, base)).to_series().fill_null(False)
    if not is_recorded.all():
        lines = lines.filter(is_recorded)
    if lines.is_empty():
        raise InsufficientDataError(f"The counts that {stat.label} needs were not recorded.")
    if isinstance(saved, Prior):
        observations = observe_lines(
            lines, base, check_prior_applies(saved, lines, base), saved.columns
        )
        members = observations.select_players(observations.sample.trials > 0)
        population = Population(lines, observations, members, saved.population)
        return SeasonFit(stat, lines, observations, population, saved)
    # Only the update itself has its own `prior_by` columns.
    is_in_progress = group.candidates["season"][0] != lines["season"][0]
    is_whole = group.candidates is group.lines or (is_in_progress and bool(options.prior_by))
    candidates = (
        lines if is_whole else group.candidates.filter(match_recorded(group.candidates, base))
    )
    population = Population.select(dataset, candidates, base, options)
    observations = population.observations
    if not is_whole:
        observations = observe_lines(lines, base, observations.league, options.prior_by)
    fit = SeasonFit(stat, lines, observations, population, fallback_reason=group.fallback_reason)
    if group.filtered is not None:
        mask = is_recorded.to_numpy()
        filtered = EventPosterior(group.filtered.rates[mask], group.filtered.covariance[mask])
        if np.isfinite(filtered.rates).all():
            return replace(fit, filtered=filtered)
    if options.method == MULTI_SEASON:
        reason = group.fallback_reason or "some lines lack the counts that it needs"
        raise InsufficientDataError(
            f"The multi-season method does not apply: {reason.rstrip('.')}. "
            "Use --method multivariate."
        )
    if is_in_progress and list_event_counts(lines) != list_event_counts(candidates):
        # A prior on events cannot apply to lines that record other events.
        options = replace(options, method=options.method or "beta-binomial")
        if options.method in EVENT_METHODS:
            raise InsufficientDataError(
                f"The update lacks counts that the {options.method} method needs. Omit --method."
            )
    return replace(fit, prior=population.fit_prior(options))


def _separate_levels(lines: pl.DataFrame, options: EstimatorOptions) -> EstimatorOptions:
    """Give each minor-league level its own prior mean, unless the options say otherwise."""
    is_default = options.method in (None, "beta-binomial") and options.prior == "fitted"
    if (
        is_default
        and not options.prior_by
        and "level" in lines.columns
        and lines["level"].n_unique() > 1
    ):
        return replace(options, method="beta-binomial", prior_by=("level",))
    return options


def fit_seasons(
    dataset: Dataset,
    lines: pl.DataFrame,
    stats: Sequence[Stat],
    options: EstimatorOptions,
    player_ids: Collection[str] | None = None,
) -> tuple[list[SeasonFit], list[str]]:
    """Fit each stat to each population in `lines`, for all players or only `player_ids`.

    Returns the fits and notes on the populations that were skipped; raises if all were.
    """
    role, options = stats[0].role, _separate_levels(lines, options)
    groups = list(_split_groups(dataset, role, lines, player_ids))
    if options.method in (None, MULTI_SEASON) and not options.is_single_season:
        groups = _filter_histories(dataset, role, groups)
    fits: list[SeasonFit] = []
    skipped: dict[str, list[int | None]] = {}
    for group in track_progress(groups, "Estimating talent"):
        for stat in stats:
            try:
                fits.append(_fit_group(dataset, group, stat, options))
            except InsufficientDataError as error:
                skipped.setdefault(str(error), []).append(group.lines["season"][0])
    if not fits:
        raise InsufficientDataError(
            next(iter(skipped), f"{dataset.source} has no {role} lines here.")
        )
    return fits, [
        f"Skipped {describe_seasons(years) or 'some rows'}: {text}"
        for text, years in skipped.items()
    ]


def describe_methods(fits: Iterable[SeasonFit]) -> str:
    """Return the fits' distinct methods."""
    return ", ".join(dict.fromkeys(fit.method for fit in fits))


def describe_populations(fits: Sequence[SeasonFit]) -> str:
    """Return the population of the last fit, which stands for those of other seasons."""
    descriptions = list(dict.fromkeys(fit.description for fit in fits))
    if len({fit.season for fit in fits}) > 1 and len(descriptions) > 1:
        return f"each season's own, such as {descriptions[-1]}"
    return "; ".join(descriptions[::-1][:2])


def describe_fallbacks(fits: Sequence[SeasonFit]) -> list[str]:
    """Return a note on the seasons that the multi-season default could not serve."""
    fallbacks = [fit for fit in fits if fit.fallback_reason is not None]
    if not fallbacks:
        return []
    seasons = describe_seasons([fit.season for fit in fallbacks])
    return [
        f"The {describe_methods(fallbacks)} method replaces multi-season"
        f"{seasons and ' in ' + seasons}: {str(fallbacks[-1].fallback_reason).rstrip('.')}."
    ]


def estimate_stat(
    dataset: Dataset, role: str, lines: pl.DataFrame, stat_name: str
) -> tuple[FloatArray, FloatArray]:
    """Return the default method's mean and SD of talent for each of `lines`, NaN if it has none."""
    keys = ["player_id", "season"]
    league_lines = load_lines(dataset, role, lines["season"].unique().to_list(), all_groups=True)
    if lines.select(match_role(role).all()).item():
        league_lines = league_lines.filter(match_role(role))
    try:
        player_ids = (
            None if lines.height == league_lines.height else lines["player_id"].unique().to_list()
        )
        fits, _ = fit_seasons(
            dataset, league_lines, [STATS[role][stat_name]], EstimatorOptions(), player_ids
        )
    except InsufficientDataError:
        return np.full(lines.height, np.nan), np.full(lines.height, np.nan)
    estimates = pl.concat(
        fit.lines.select(keys).with_columns(
            mean=fit.posterior.mean, sd=np.sqrt(fit.posterior.variance)
        )
        for fit in fits
    )
    joined = lines.select(keys).join(
        estimates, on=keys, how="left", nulls_equal=True, maintain_order="left"
    )
    return joined["mean"].to_numpy(), joined["sd"].to_numpy()
