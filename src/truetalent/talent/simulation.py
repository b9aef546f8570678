"""Seasons drawn from a posterior: true rates first, then a multinomial season at those rates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.distributions import draw_seasons
from truetalent.roles import TRIAL_COUNT
from truetalent.stats.columns import read_input
from truetalent.stats.events import League
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import STATS, Stat
from truetalent.stats.support import has_reported_woba_only, list_supported_stats, match_recorded
from truetalent.talent.members import fit_residual, select_reference_lines
from truetalent.talent.observations import observe_stat, select_recorded
from truetalent.talent.posterior import Estimate
from truetalent.talent.prior import HistoryPrior

SUMMARY_COLUMNS = ("observed", "mean", "median", "lower", "upper")
PLAYER_SEASON_LIMIT = 2_000_000
_SHOWN_COUNTS = {
    "batting": ("pa", "h", "doubles", "triples", "hr", "bb", "so"),
    "pitching": ("bf", "h", "hr", "bb", "so"),
}
_FULL_SEASON_TRIALS = {"batting": 600, "pitching": 800}


@dataclass(frozen=True)
class Simulation:
    """The `actual` counts of an estimate's lines, and the `simulated` ones, draws by lines.

    `names` are the stats and counts that the population's events determine.
    """

    estimate: Estimate
    names: Sequence[str]
    actual: Mapping[str, FloatArray]
    simulated: Mapping[str, FloatArray]
    constants: Mapping[str, Any]

    def evaluate(self, name: str, counts: Mapping[str, FloatArray]) -> FloatArray:
        """Return the count or stat `name` of `counts`, NaN where undefined."""
        if name in counts:
            return counts[name]
        with np.errstate(divide="ignore", invalid="ignore"):
            values = STATS[self.estimate.stat.role][name].evaluate(
                {**self.constants, **counts}.__getitem__
            )
        return np.where(np.isfinite(values), values, np.nan)

    def summarize(self, interval: float) -> pl.DataFrame:
        """Return the distribution of each of `names`, for all lines combined."""
        actual, simulated = (
            {name: values.sum(axis=-1) for name, values in counts.items()}
            for counts in (self.actual, self.simulated)
        )
        has_played, rows = self.estimate.observations.counts.any(), []
        for name in self.names:
            values = self.evaluate(name, simulated)
            if len(values := values[~np.isnan(values)]):
                quantiles = np.quantile(values, [0.5, 0.5 - interval / 2, 0.5 + interval / 2])
                observed = self.evaluate(name, actual) if has_played else np.nan
                rows.append((name, *map(float, (observed, values.mean(), *quantiles))))
        schema = {"stat": pl.String, **dict.fromkeys(SUMMARY_COLUMNS, pl.Float64)}
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def replace_counts(lines: PlayerSeasons, stat: Stat, counts: Mapping[str, int]) -> PlayerSeasons:
    """Return one hypothetical line, in a neutral park of the league of `lines`."""
    recorded = {name: pl.when(pl.col(name).is_not_null()).then(n) for name, n in counts.items()}
    line = select_recorded(lines.frame, stat).sort("player_id").head(1)
    return replace(lines, frame=line.with_columns(**recorded, park_factor=1.0))


def _draw_residual_runs(
    estimate: Estimate,
    reference: pl.DataFrame,
    trials: FloatArray,
    draw_count: int,
    generator: np.random.Generator,
) -> FloatArray:
    """Return the earned runs from sequencing and defence, which events do not determine."""
    league = estimate.observations.league
    observe = partial(
        observe_stat, stat=STATS["pitching"]["era"], league=league, recorded=estimate.prior.counts
    )
    population = observe(reference)
    prior = fit_residual(population.select_rows(population.sample.trials > 0))
    own = observe(estimate.lines.with_columns(pl.col("er", "outs").fill_null(0)))
    residual = own.residual
    assert residual is not None
    variance, mean = residual.trial_variance / np.maximum(trials, 1), np.zeros(len(trials))
    if prior is not None:
        posterior = prior.update(residual)
        variance, mean = variance + posterior.variance, posterior.mean
    if isinstance(estimate.prior, HistoryPrior):
        mean = estimate.prior.estimate_value(own, estimate.history).mean
        mean = mean - league.evaluate(own.stat, estimate.estimate_rates().rates)
    innings = trials * (league.rates @ league.increments["outs"]) / 3
    return np.asarray(
        generator.normal(mean, np.sqrt(variance), (draw_count, len(trials))) * innings / 9
    )


def _list_names(reference: pl.DataFrame, stats: Sequence[Stat], league: League) -> list[str]:
    """Return `stats`, then the other stats and the counts that the events determine."""
    role, known = stats[0].role, {*league.increments, *league.constants, "park_factor"}
    names = [
        stat.name
        for stat in list_supported_stats(reference, role)
        if known >= set(stat.inputs)
        and not has_reported_woba_only(reference, stat)
        and reference.select(match_recorded(reference, stat).all()).item()
    ]
    for stat in stats[1:]:
        if stat.name not in names:
            raise InsufficientDataError(f"Simulation does not model {stat.label}. Check `stat`.")
    counts = (
        n for n in _SHOWN_COUNTS[role] if n == TRIAL_COUNT[role] or not reference[n].has_nulls()
    )
    return list(dict.fromkeys((*(stat.name for stat in stats), *names, *counts)))


def simulate_estimate(
    estimate: Estimate,
    peers: PlayerSeasons,
    stats: Sequence[Stat],
    *,
    pa: int | None,
    innings: float | None,
    draw_count: int | None,
    seed: int,
) -> Simulation:
    """Simulate each line at its own playing time, `pa` or `innings`. `peers` are its population."""
    rates, lines, league = estimate.estimate_rates(), estimate.lines, estimate.observations.league
    draw_count = draw_count or max(min(10_000, 130_000 // lines.height), 20)
    if draw_count * lines.height > PLAYER_SEASON_LIMIT:
        raise InputError(
            f"`draws` times players must be at most {PLAYER_SEASON_LIMIT:,}; "
            f"got {draw_count:,} times {lines.height:,}."
        )
    trials = estimate.observations.counts.sum(axis=1)
    if innings is not None:
        trials = np.maximum(np.rint(3 * innings / (rates.rates @ league.increments["outs"])), 1)
    elif pa is not None or not trials.any():
        trials = np.full(lines.height, float(pa or _FULL_SEASON_TRIALS[peers.role]))
    generator = np.random.default_rng(seed)
    reference = select_recorded(select_reference_lines(peers), estimate.stat)
    events = draw_seasons(rates, trials, draw_count, generator)
    simulated = {name: events @ increments for name, increments in league.increments.items()}
    if peers.role == "pitching" and lines["er"].count():
        runs = _draw_residual_runs(estimate, reference, trials, draw_count, generator)
        simulated["er"] = np.maximum(simulated["er"] + runs, 0)
    constants = {
        **league.constants,
        "park_factor": np.average(lines["park_factor"], weights=trials),
    }
    actual = {name: read_input(lines, name) for name in simulated}
    return Simulation(estimate, _list_names(reference, stats, league), actual, simulated, constants)
