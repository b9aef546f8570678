"""A fit's actual and simulated seasons, and their summary."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from truetalent.api.common.support import (
    has_reported_woba_only,
    list_supported_stats,
    match_recorded,
)
from truetalent.api.estimation.fits import SeasonFit
from truetalent.api.estimation.population import observe_lines
from truetalent.arrays import FloatArray
from truetalent.errors import InputError, InsufficientDataError
from truetalent.stats.columns import add_stats, get_input_column
from truetalent.stats.events import TRIAL_COUNT
from truetalent.stats.registry import COUNT_LABELS, STATS, Line, Stat
from truetalent.talent.prior import fit_residual
from truetalent.talent.simulation import draw_seasons

_SHOWN_COUNTS = {
    "batting": ("pa", "h", "doubles", "triples", "hr", "bb", "so"),
    "pitching": ("bf", "h", "hr", "bb", "so"),
}
_FULL_SEASON_TRIALS = {"batting": 600, "pitching": 800}
SUMMARY_COLUMNS = ("observed", "mean", "median", "lower", "upper")


@dataclass(frozen=True)
class Seasons:
    """Counts and constants of a fit's lines; simulated counts have a first axis of draws."""

    role: str
    counts: Mapping[str, FloatArray]
    constants: Mapping[str, Any]

    def evaluate(self, stat: Stat, *, is_pooled: bool) -> FloatArray:
        """Return the stat of each player or of all combined, NaN where undefined."""

        def get_value(name: str) -> Any:
            if name in self.counts:
                return self.counts[name].sum(axis=-1) if is_pooled else self.counts[name]
            return (
                self.constants[name]
                if name in self.constants
                else STATS[self.role][name].formula(line)
            )

        line = Line(get_value)
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.asarray(stat.formula(line), dtype=float)
        return np.where(np.isfinite(values), values, np.nan)


def replace_lines(fit: SeasonFit, counts: Mapping[str, int]) -> SeasonFit:
    """Return the fit for one hypothetical line in the same league."""
    role = fit.stat.role
    recorded = {
        name: pl.when(pl.col(name).is_not_null()).then(value) for name, value in counts.items()
    }
    lines = add_stats(fit.lines.head(1).with_columns(**recorded, park_factor=1.0), role)
    return replace(
        fit,
        lines=lines,
        observations=observe_lines(lines, fit.observations.stat, fit.observations.league),
    )


def count_trials(fit: SeasonFit, pa: int | None, innings: float | None) -> FloatArray:
    events, role = fit.observations.events, fit.stat.role
    if innings is not None:
        if role != "pitching" or not 0 < innings <= 10_000:
            raise InputError(
                f"innings applies to pitchers and must be above 0, up to 10,000; got {innings}."
            )
        return np.maximum(np.rint(3 * innings / (fit.events.rates @ events.increments["outs"])), 1)
    if pa is not None:
        return np.full(fit.lines.height, float(pa))
    return (
        events.totals
        if events.totals.any()
        else np.full(fit.lines.height, float(_FULL_SEASON_TRIALS[role]))
    )


def _draw_residual_runs(
    fit: SeasonFit, trials: FloatArray, draws: int, generator: np.random.Generator
) -> FloatArray:
    """Return the earned runs from sequencing and defence, which events do not determine."""
    league, era = fit.observations.league, STATS["pitching"]["era"]
    population = observe_lines(fit.population.lines.drop_nulls("er"), era, league)
    prior = fit_residual(population.select_players(population.sample.trials > 0))
    residual = observe_lines(
        fit.lines.with_columns(pl.col("er").fill_null(0)), era, league
    ).residual
    assert residual is not None
    variance, mean = residual.trial_variance / np.maximum(trials, 1), np.zeros(len(trials))
    if prior is not None:
        posterior = prior.update(residual)
        variance, mean = variance + posterior.variance, posterior.mean
    innings = trials * (league.rates @ league.increments["outs"]) / 3
    runs: FloatArray = generator.normal(mean, np.sqrt(variance), (draws, len(trials))) * innings / 9
    return runs


def simulate_fit(
    fit: SeasonFit, trials: FloatArray, draws: int, seed: int
) -> tuple[Seasons, Seasons]:
    """Return the actual and the simulated seasons."""
    if not fit.observations.has_events:
        raise InsufficientDataError(
            "Simulation needs the columns AB, H, 2B, 3B, HR and BB for wOBA. Choose another --stat."
        )
    league, role, generator = fit.observations.league, fit.stat.role, np.random.default_rng(seed)
    events = draw_seasons(fit.events, trials, draws, generator)
    simulated = {name: events @ increments for name, increments in league.increments.items()}
    if role == "pitching" and fit.lines["er"].count():
        simulated["er"] = np.maximum(
            simulated["er"] + _draw_residual_runs(fit, trials, draws, generator), 0
        )
    actual = {
        name: fit.lines.select(get_input_column(name).cast(pl.Float64)).to_series().to_numpy()
        for name in simulated
    }
    park_factor = np.average(fit.lines["park_factor"], weights=trials)
    constants = {**league.constants, "park_factor": park_factor}
    return Seasons(role, actual, constants), Seasons(role, simulated, constants)


def summarize_seasons(
    fit: SeasonFit, actual: Seasons, simulated: Seasons, stats: list[Stat], interval: float
) -> pl.DataFrame:
    rows = []
    for stat in stats:
        values = simulated.evaluate(stat, is_pooled=True)
        if len(values := values[~np.isnan(values)]):
            quantiles = np.quantile(values, [0.5, 0.5 - interval / 2, 0.5 + interval / 2])
            observed = (
                actual.evaluate(stat, is_pooled=True)
                if fit.observations.events.totals.any()
                else np.nan
            )
            rows.append(
                (
                    stat.name,
                    *map(float, (observed, values.mean(), *quantiles)),
                    stat.label,
                    stat.notation,
                )
            )
    schema = {
        "stat": pl.String,
        **dict.fromkeys(SUMMARY_COLUMNS, pl.Float64),
        "label": pl.String,
        "_notation": pl.String,
    }
    return pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)


def list_stats(fit: SeasonFit) -> list[Stat]:
    """Return the supported stats, the fit's own first, then the recorded counts."""
    role, lines = fit.stat.role, fit.population.lines
    stats = [
        stat
        for stat in list_supported_stats(lines, role)
        if not has_reported_woba_only(lines, stat)
        and lines.select(match_recorded(lines, stat).all()).item()
    ]
    names = [
        name
        for name in _SHOWN_COUNTS[role]
        if name == TRIAL_COUNT[role] or not lines[name].has_nulls()
    ]
    counts = [
        Stat(
            n,
            COUNT_LABELS.get(n, n.upper()),
            "mean",
            attrgetter(n),
            attrgetter(n),
            "integer",
            role=role,
        )
        for n in names
    ]
    return list(dict.fromkeys([fit.stat, *stats, *counts]))
