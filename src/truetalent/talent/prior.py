"""A fitted prior together with its league, as a value that applies to new lines."""

from dataclasses import dataclass, replace
from typing import ClassVar

import polars as pl

from truetalent.arrays import divide
from truetalent.data.lines import compute_weighted_mean, join_left
from truetalent.errors import InputError
from truetalent.inference.distributions import SUPPORTS, RatePosterior, ScalarPosterior, Spread
from truetalent.inference.models import EventModel, SampleModel
from truetalent.inference.sample import Sample
from truetalent.inference.scalar_prior import ScalarPrior
from truetalent.stats.columns import build_column
from truetalent.stats.events import League, list_recorded_counts
from truetalent.stats.registry import CONSTANTS, Stat
from truetalent.talent.multi_season.history import MULTI_SEASON, History
from truetalent.talent.multi_season.league_rates import LOOKBACK_SEASONS
from truetalent.talent.observations import Observations, observe_stat

# Each earlier season's weight in a stat that the filter does not model.
_POOLING_DECAY = 0.6


@dataclass(frozen=True)
class Prior:
    """A one-season prior: a result's `prior`, and the content of a prior file.

    Attributes:
        method: The estimator's name.
        population: The players whom it was fitted to.
        model: The fitted parameters.
        columns: The `prior_by` columns.
        role: The role of the lines; None for `shrink_rates`, as are `stat` and `league`.
        stat: The stat's name.
        league: The population's constants and event rates.
        counts: The event-defining counts that the population recorded.
        residual: The prior of the part of ERA that events do not explain.
    """

    method: str
    population: str
    model: SampleModel | EventModel
    columns: tuple[str, ...] = ()
    role: str | None = None
    stat: str | None = None
    league: League | None = None
    counts: tuple[str, ...] = ()
    residual: ScalarPrior | None = None

    def observe_lines(self, lines: pl.DataFrame, stat: Stat) -> Observations:
        """Return the observations of `stat` in `lines`, if the prior applies to them."""
        is_on_events = isinstance(self.model, EventModel)
        is_same_stat = self.stat == stat.name or (is_on_events and stat.name != "era")
        if self.league is None or self.role != stat.role or not is_same_stat:
            fitted = f"{self.role} {self.stat}" if self.role else "`shrink_rates()`"
            raise InputError(
                f"The prior was saved for {fitted}, not {stat.role} {stat.name}. "
                "Save it with the same `role` and `stat`."
            )
        constants = self.league.constants
        missing = [n for n in stat.inputs if n in CONSTANTS[stat.role] and n not in constants]
        if not missing:
            observations = observe_stat(lines, stat, self.league, self.counts, self.columns)
            recorded = list_recorded_counts(observations.lines)
            missing = [name for name in self.counts if is_on_events and name not in recorded]
        if missing:
            raise InputError(
                f"The {self.method} prior or these lines lack {', '.join(missing)}. "
                'Fit it with `method="beta-binomial"`.'
            )
        return observations

    def estimate_rates(self, observations: Observations, history: History) -> RatePosterior:
        """Return the true event rates of `observations`. A one-season prior ignores `history`."""
        if isinstance(self.model, SampleModel):
            return observations.expand_posterior(self.model.update(observations.sample))
        observations.get_event_values(f"The {self.method} method")
        return self.model.update(observations.counts)

    def estimate_value(self, observations: Observations, history: History) -> ScalarPosterior:
        """Return the talent of `observations`. A one-season prior ignores `history`."""
        if isinstance(self.model, SampleModel):
            return observations.restore_curvature(self.model.update(observations.sample))
        return observations.summarize_rates(
            self.estimate_rates(observations, history), self.residual
        )

    def summarize_spread(
        self, members: Observations, value: ScalarPosterior, interval: float
    ) -> Spread:
        """Return the spread, with its `interval`, among `members`, whose talent is `value`."""
        if isinstance(self.model, SampleModel):
            return self.model.summarize_spread(members.sample, interval)
        league, rates = members.league, self.model.get_population(len(members.league.rates))
        variance = league.compute_variance(members.stat, rates.rates, rates.covariance).item()
        variance += self.residual.sd_talent**2 if self.residual else 0
        mean = league.evaluate(members.stat, rates.rates).item()
        return members.sample.summarize_spread(variance, mean, interval)


@dataclass(frozen=True)
class HistoryPrior:
    """The multi-season prior, which is each player's own history. See `Prior` for the attributes.

    A stat of other counts than events has a `pooled` prior, which his recent seasons update.
    """

    population: str
    league: League
    counts: tuple[str, ...]
    residual: ScalarPrior | None
    pooled: ScalarPrior | None
    method: ClassVar[str] = MULTI_SEASON
    columns: ClassVar[tuple[str, ...]] = ()

    def observe_lines(self, lines: pl.DataFrame, stat: Stat) -> Observations:
        return observe_stat(lines, stat, self.league, self.counts)

    def estimate_rates(self, observations: Observations, history: History) -> RatePosterior:
        return history.estimate_rates(observations.lines)

    def estimate_value(self, observations: Observations, history: History) -> ScalarPosterior:
        if self.pooled is not None:
            sample = _pool_seasons(observations, history, self.pooled.mean)
            return observations.restore_curvature(self.pooled.update(sample))
        value = observations.summarize_rates(
            self.estimate_rates(observations, history), self.residual
        )
        # The filter cannot see a wOBA that comes without its counts.
        return observations.sample.update(value) if observations.event_values is None else value

    def summarize_spread(
        self, members: Observations, value: ScalarPosterior, interval: float
    ) -> Spread:
        # The law of total variance, over the players' posteriors.
        variance = float(value.mean.var() + value.variance.mean())
        return members.sample.summarize_spread(variance, float(value.mean.mean()), interval)


type FittedPrior = Prior | HistoryPrior


def _pool_seasons(observations: Observations, history: History, mean: float) -> Sample:
    """Add each player's earlier seasons to the sample, discounted and relative to their leagues."""
    stat, sample = observations.stat, observations.sample
    value, trials = pl.col(stat.name), build_column(stat.trials)
    lag = observations.lines["season"][0] - pl.col("season")
    weight = (_POOLING_DECAY**lag * trials * value.is_not_null()).fill_null(0)
    excess = value - compute_weighted_mean(value, trials).over("season")
    earlier = (
        history.recent_lines.filter(
            lag.is_between(1, LOOKBACK_SEASONS - 1),
            league_group=observations.lines["league_group"][0],
        )
        .select("player_id", weight=weight, total=weight * (mean + excess))
        .group_by("player_id")
        .sum()
    )
    joined = join_left(observations.lines.select("player_id"), earlier, ["player_id"])
    weights, totals = joined.drop("player_id").fill_null(0).to_numpy().T
    sizes = sample.trials + weights
    values = divide(sample.values * sample.trials + totals, sizes)
    return replace(sample, values=values.clip(*SUPPORTS[observations.shape]), trials=sizes)
