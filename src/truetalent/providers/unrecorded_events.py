"""The plate-appearance events of an update's rows, conditioned on their counts and rates.

Event counts have a normal prior around the player's own rates. Each recorded count is a linear
observation of them, and each reported rate a nonlinear one, as in an iterated Kalman filter.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, NamedArrays, divide
from truetalent.data.imputation import Imputation
from truetalent.inference.gradient import differentiate_named
from truetalent.providers.prior_rates import RecentHistory
from truetalent.roles import EVENT_NAMES, OPTIONAL_COUNTS, TRIAL_COUNT
from truetalent.stats.events import League, count_events, summarize_league
from truetalent.stats.registry import STATS, Stat

# A gradient in the events, the observed value of its product with them, and the error variance.
type _Observation = tuple[FloatArray, FloatArray, FloatArray | float]

# Trials of league-average play that an event's rate is regressed by.
_PRIOR_TRIALS = {
    "batting": {"so": 60, "bb": 150, "ibb": 300, "hbp": 300, "hr": 200, "sh": 150, "out": 100},
    "pitching": {"so": 120, "bb": 250, "hit": 500, "out": 300},
}
_DEFAULT_PRIOR_TRIALS = 800
# The variance per batter faced of the outs, earned runs and runs that the events do not explain.
_RESIDUAL_VARIANCES = {"batting": {}, "pitching": {"outs": 0.03, "er": 0.06, "r": 0.02}}
# A rate is rounded. One that reads constants also depends on the site's own, and on the park.
_ROUNDING_SD = {"average": 0.0003, "percent": 0.0003, "decimal": 0.003, "integer": 0.3}
_DEFINITION_SD = {"average": 0.003, "percent": 0.003, "decimal": 0.1, "integer": 6.0}
_COUNT_VARIANCE = 1e-6
# The relative variance of the number of trials, which only the row's own columns should determine.
_SCALE_VARIANCE = 10
# Contradictory rates could be reconciled by implausibly many of these.
_BOUNDED_EVENTS, _BOUND_SDS = ("sf", "sh", "other", "ibb"), 6
_ITERATION_COUNT = 6


def list_reported_stats(rows: pl.DataFrame, role: str) -> list[Stat]:
    """Return the stats of which `rows` have the file's own values."""
    columns = rows.select(pl.selectors.numeric())
    return [
        stat
        for name, stat in STATS[role].items()
        if f"reported_{name}" in columns and columns[f"reported_{name}"].count()
    ]


def _build_increments(league: League, lines: pl.DataFrame, role: str) -> NamedArrays:
    """Return the increments of the events, then of double plays and of each residual."""
    names = [*EVENT_NAMES[role], "gidp", *_RESIDUAL_VARIANCES[role]]
    unit = dict(zip(names, np.eye(len(names)), strict=True))
    increments = {
        name: np.pad(values, (0, len(names) - len(values)))
        for name, values in league.increments.items()
    }
    if role == "pitching":
        increments |= {name: increments[name] + unit[name] for name in ("outs", "er")}
        runs, earned_runs = lines.drop_nulls(["r", "er"]).select(pl.sum("r", "er")).row(0)
        increments["r"] = (runs / earned_runs if earned_runs else 1) * increments["er"] + unit["r"]
    # A count that the history lacks has no prior, so it is neither observed nor imputed.
    return {
        name: values
        for name, values in (increments | {"gidp": unit["gidp"]}).items()
        if name == TRIAL_COUNT[role] or 2 * lines[name].count() > lines.height
    }


def _observe_rows(
    rows: pl.DataFrame, role: str, league: League, increments: NamedArrays, events: FloatArray
) -> Iterator[_Observation]:
    """Yield the recorded counts, then the reported rates linearized at `events`."""
    for name, increment in increments.items():
        yield increment, rows[name].to_numpy().astype(float), _COUNT_VARIANCE
    inputs = {name: events @ increment for name, increment in increments.items()}
    known = {**dict.fromkeys(OPTIONAL_COUNTS, 0.0), **league.constants, "park_factor": 1.0}
    for stat in list_reported_stats(rows, role):
        values = dict.fromkeys(stat.inputs, np.nan) | known | inputs
        names = [name for name in stat.inputs if name in increments]
        if not names:
            continue
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = differentiate_named(stat.evaluate, values, names)
            gradient = np.column_stack(list(slopes.values())) @ [increments[n] for n in names]
            error = rows[f"reported_{stat.name}"].to_numpy() - stat.evaluate(values.__getitem__)
            observed = error + np.vecdot(gradient, events)
        sd = (_DEFINITION_SD if league.constants.keys() & stat.inputs else _ROUNDING_SD)[
            stat.notation
        ]
        # The second term, a tenth of an event, keeps counts exact where a rate contradicts them.
        yield gradient, observed, sd**2 + (0.1 * np.abs(gradient).max(axis=1)) ** 2


def _condition_events(mean: FloatArray, covariance: FloatArray, observation: _Observation) -> None:
    """Update `mean` and `covariance` in place, in the rows where `observation` is finite."""
    gradient, observed, variance = observation
    is_observed = np.isfinite(observed + variance)
    if not is_observed.any():
        return
    gradient = np.where(is_observed[:, None], gradient, 0)
    cross = np.matvec(covariance, gradient)
    gain = cross / (np.vecdot(gradient, cross) + np.where(is_observed, variance, 1))[:, None]
    mean += gain * (np.where(is_observed, observed, 0) - np.vecdot(gradient, mean))[:, None]
    covariance -= gain[:, :, None] * cross[:, None]


def _predict_event_rates(history: RecentHistory, role: str) -> tuple[FloatArray, FloatArray]:
    """Return the rates of the events and double plays, and the trials that support them."""
    lines = history.lines
    counts = count_events(lines, role, [c.name for c in lines if 2 * c.count() > lines.height])
    columns = dict(zip(EVENT_NAMES[role], counts.T, strict=True))
    columns["gidp"] = lines["gidp"].to_numpy().astype(float)
    predictions = [
        history.predict_rate(
            column, counts.sum(axis=1), _PRIOR_TRIALS[role].get(name, _DEFAULT_PRIOR_TRIALS)
        )
        for name, column in columns.items()
    ]
    rates, evidence = np.nan_to_num(predictions).transpose(1, 2, 0)
    rates = rates.clip(1e-5)
    return rates / rates[:, :-1].sum(axis=1, keepdims=True), evidence


def infer_events(history: RecentHistory, role: str) -> Imputation:
    """Return the distribution of the events of `history.rows`."""
    rows, is_latest = history.rows, pl.col("season") == pl.col("season").max()
    latest = history.lines.filter(is_latest, pl.col("is_in_role") | ~pl.col("is_in_role").any())
    league = summarize_league(latest, role)
    increments = _build_increments(league, latest, role)
    rates, evidence = _predict_event_rates(history, role)
    residuals = np.array(list(_RESIDUAL_VARIANCES[role].values()))
    event_count, identity = rates.shape[1], np.eye(rates.shape[1] + len(residuals))
    time = pl.coalesce("pa", "ab", 0) if role == "batting" else pl.coalesce("bf", "outs", 0)
    trials = rows.select(time.cast(pl.Float64)).to_numpy()
    is_bounded = np.isin([*EVENT_NAMES[role], "gidp"], _BOUNDED_EVENTS)
    bounds, events = np.full(rates.shape, np.nan), None
    for _ in range(_ITERATION_COUNT):
        trials = trials.clip(0.01)
        expected = trials * rates
        prior_mean = np.pad(expected, ((0, 0), (0, len(residuals))))
        variance = np.hstack([expected * (1 + divide(trials, evidence)), trials * residuals])
        covariance = _SCALE_VARIANCE * prior_mean[:, :, None] * prior_mean[:, None]
        covariance += variance[:, None] * identity
        mean, point = prior_mean.copy(), prior_mean if events is None else events
        for observation in _observe_rows(rows, role, league, increments, point):
            _condition_events(mean, covariance, observation)
        # An event that has left its range stays at the bound, which is no evidence of talent.
        events, bounded_covariance = mean, covariance.copy()
        for unit, bound in zip(identity, bounds.T, strict=False):
            _condition_events(events, bounded_covariance, (unit, bound, 100 * _COUNT_VARIANCE))
        upper = np.where(is_bounded, expected + _BOUND_SDS * (np.sqrt(expected) + 1), np.inf)
        clipped = events[:, :event_count].clip(0, upper)
        is_outside = np.abs(clipped - events[:, :event_count]) > 0.01
        bounds = np.where(is_outside & np.isnan(bounds), clipped, bounds)
        events[:, :event_count] = clipped
        trials = (events @ increments[TRIAL_COUNT[role]])[:, None]
    return Imputation(rows["player_id"], increments, prior_mean, variance, mean, covariance)
