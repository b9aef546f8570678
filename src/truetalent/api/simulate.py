"""`simulate`: what could his season, or the league's, have looked like?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from truetalent.api.estimation import SeasonFit, describe_fallbacks, fit_seasons
from truetalent.api.estimator_options import parse_estimator_options
from truetalent.api.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_integer,
    check_interval,
    describe_interval,
    describe_seasons,
    join_title,
)
from truetalent.api.players import identify_player, list_player_roles, load_player_season
from truetalent.api.population import observe_lines
from truetalent.api.prior_files import PriorOption
from truetalent.api.result import Result
from truetalent.api.selection import load_history, load_selection, select_role
from truetalent.api.support import (
    has_reported_woba_only,
    list_supported_stats,
    match_recorded,
    resolve_stat,
)
from truetalent.arrays import FloatArray
from truetalent.errors import InputError, InsufficientDataError
from truetalent.output.charts.talent import draw_simulation
from truetalent.output.table import Column
from truetalent.readers.hypothetical import parse_line
from truetalent.readers.sources import ColumnMap, Data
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
_PLAYER_SEASON_LIMIT = 2_000_000
_SUMMARY_COLUMNS = ("observed", "mean", "median", "lower", "upper")


@dataclass(frozen=True)
class _Seasons:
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


def _replace_lines(fit: SeasonFit, counts: Mapping[str, int]) -> SeasonFit:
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


def _count_trials(fit: SeasonFit, pa: int | None, innings: float | None) -> FloatArray:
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


def _simulate_fit(
    fit: SeasonFit, trials: FloatArray, draws: int, seed: int
) -> tuple[_Seasons, _Seasons]:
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
    return _Seasons(role, actual, constants), _Seasons(role, simulated, constants)


def _summarize_seasons(
    fit: SeasonFit, actual: _Seasons, simulated: _Seasons, stats: list[Stat], interval: float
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
        **dict.fromkeys(_SUMMARY_COLUMNS, pl.Float64),
        "label": pl.String,
        "_notation": pl.String,
    }
    return pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)


def _list_stats(fit: SeasonFit) -> list[Stat]:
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


def simulate_season(
    name: str | None = None,
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    method: str | None = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    line: str | Mapping[str, int] | None = None,
    prior_only: bool = False,
    pa: int | None = None,
    innings: float | None = None,
    draws: int | None = None,
    seed: int = 0,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Simulate the season of player `name`, a hypothetical `line`, the prior alone, or the league.

    The result's `fits` maps each stat to its simulated values, draws by players.
    """
    check_interval(interval)
    check_integer("pa", pa, 1, 100_000)
    check_integer("draws", draws, 1, _PLAYER_SEASON_LIMIT)
    if (name is not None) + (line is not None) + prior_only > 1:
        raise InputError("Give only one of NAME, --line and --prior-only.")
    is_hypothetical = line is not None or prior_only
    options = parse_estimator_options(
        method,
        prior=prior,
        population_min_trials=population_min_trials,
        seed=seed,
        is_single_season=is_hypothetical,
    )
    if name is None:
        dataset, role, seasons = load_selection(data, role, stat, season, update, column, encoding)
        if len(seasons) > 1:
            raise InputError(f"simulate takes one season; got {describe_seasons(seasons)}.")
        lines, player_ids = select_role(dataset, role, seasons, league), None
    else:
        dataset = load_history(data, role, update, column, encoding)
        player_ids = [identify_player(dataset, name, season)]
        role = list_player_roles(dataset, player_ids[0], role, stat, season)[0]
        lines = load_player_season(dataset, player_ids[0], role, season, league)
    definition = resolve_stat(dataset, lines, role, stat)
    fits, _ = fit_seasons(dataset, lines, [definition], options, player_ids)
    fit = max(fits, key=lambda candidate: candidate.lines.height)
    subject = "the league" if name is None else fit.lines["name"][0]
    if is_hypothetical:
        fit, subject = (
            _replace_lines(fit, parse_line(line, role)),
            "the prior alone" if prior_only else "a hypothetical line",
        )
    draws = draws or max(min(10_000, 130_000 // fit.lines.height), 20)
    if draws * fit.lines.height > _PLAYER_SEASON_LIMIT:
        raise InputError(
            f"draws times players must be at most {_PLAYER_SEASON_LIMIT:,}; "
            f"got {draws:,} times {fit.lines.height:,}."
        )
    actual, simulated = _simulate_fit(fit, _count_trials(fit, pa, innings), draws, seed)
    stats = _list_stats(fit)
    rows = _summarize_seasons(fit, actual, simulated, stats, interval)
    trial_count = np.mean(definition.trials(Line(simulated.counts.get))) * (fit.lines.height == 1)
    title = join_title(f"Simulated seasons of {subject}", describe_seasons([fit.season]))
    basis = f"{draws:,} draws, {fit.method} method"
    values = {s.name: simulated.evaluate(s, is_pooled=False) for s in stats}
    return Result(
        frame=rows.drop("label", "_notation"),
        display_frame=rows,
        title=f"{title} ({describe_interval(interval)}, {basis})",
        columns=(
            Column("label", "Stat"),
            *(Column(n, n.capitalize(), "row") for n in _SUMMARY_COLUMNS),
        ),
        chart=partial(
            draw_simulation,
            simulated=values[definition.name].ravel(),
            actual=actual.evaluate(definition, is_pooled=False),
            spacing=1 / trial_count if definition.kind == "proportion" and trial_count else 0,
            stat=definition,
            title=title,
            subtitle=f"{basis}. Each draws true talent, then a season's luck.",
        ),
        notes=(*describe_fallbacks([fit]), *dataset.notes),
        method=fit.method,
        population=fit.description,
        prior=fit.prior,
        fits=values,
        input_paths=dataset.paths + options.input_paths,
        default_top=rows.height,
    )
