"""The posterior predictive distribution of each player's log rate, without simulation.

Daub samples seasons, which leaves noise of about 0.003 in the level. A rate depends on few counts,
so enumeration and quadrature are both exact enough and faster. Each generator yields `Atoms`.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from truetalent.arrays import FloatArray, IntArray
from truetalent.stats.formulas import FIP_WEIGHTS

# Up to this many times on base, total bases are too lumpy for quadrature.
_ENUMERATION_LIMIT = 20
# A player is enumerated unless his mean is this many SDs above that limit.
_SMALL_MARGIN = 0.5
# Grids span this many SDs on each side. One that starts at the limit needs more nodes.
_GRID_HALF_WIDTH = 4.3
_GRID_SIZE, _SMALL_GRID_SIZE, _GAUSS_NODE_COUNT = 12, 24, 8
_SKEW_STEP, _SKEW_LIMIT = 0.01, 6.0
_NEGLIGIBLE_MASS = 2e-5
_SMALL_SAMPLE = 80
_BASES = np.arange(5.0)


class Atoms(NamedTuple):
    """Values of log10(rate) and their probabilities. The last axis follows `players`."""

    players: IntArray
    log_rates: NDArray[np.floating]
    probabilities: NDArray[np.floating]


def _compute_beta_binomial(
    count: FloatArray, size: FloatArray, a: FloatArray, b: FloatArray
) -> FloatArray:
    """Return the mass function, which is 0 where `count` exceeds `size`."""
    remainder = np.maximum(size - count, 0)
    log_mass = scipy.special.gammaln(a + count) - scipy.special.gammaln(count + 1)
    log_mass += scipy.special.gammaln(b + remainder) - scipy.special.gammaln(remainder + 1)
    log_mass += (
        scipy.special.gammaln(size + 1)
        - scipy.special.gammaln(size + a + b)
        - scipy.special.betaln(a, b)
    )
    mass: FloatArray = np.exp(np.where(count <= size, log_mass, -np.inf))
    return mass


def _compute_cumulants(
    size: FloatArray, alpha: FloatArray, values: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the mean, SD and skewness of a Dirichlet-multinomial sum of `values`."""
    total = alpha.sum(axis=1)
    mean = alpha @ values / total
    deviations = values - mean[:, None]
    second, third = np.vecdot(alpha, deviations**2) / total, np.vecdot(alpha, deviations**3) / total
    deviation = np.sqrt(second * size * (size + total) / (total + 1))
    skew = third / second * (2 * size + total) / (total + 2) / np.maximum(deviation, 1e-9)
    return size * mean, deviation, skew


def _build_count_grid(
    size: FloatArray,
    a: FloatArray,
    b: FloatArray,
    minimum: FloatArray | int,
    maximum: FloatArray,
    node_count: int,
) -> tuple[FloatArray, FloatArray]:
    """Return midpoint nodes (a new first axis) and masses of a beta-binomial count."""
    mean, deviation, skew = _compute_cumulants(size, np.c_[a, b], np.array([1.0, 0.0]))
    shift = 2.5 * skew.clip(-1, 1)
    low = np.maximum(np.floor(mean + (shift.clip(max=1) - _GRID_HALF_WIDTH) * deviation), minimum)
    high = np.minimum(np.ceil(mean + (shift.clip(min=-1) + _GRID_HALF_WIDTH) * deviation), maximum)
    stride = np.maximum(np.ceil((high - low + 1) / node_count), 1)
    nodes = low + np.multiply.outer(np.arange(node_count) + 0.5, stride) - 0.5
    masses = stride * _compute_beta_binomial(nodes, size, a, b) * (nodes <= maximum)
    return np.minimum(nodes, maximum), masses


@cache
def _tabulate_gamma_rules(node_count: int) -> tuple[FloatArray, FloatArray]:
    """Return Gauss nodes and weights (nodes by skewness) of the standardized gamma distribution."""
    skew = np.arange(0, _SKEW_LIMIT + _SKEW_STEP, _SKEW_STEP)[:, None]
    degree = np.arange(node_count)
    # Golub and Welsch: the nodes are the eigenvalues of the Laguerre recurrence's matrix.
    jacobi = np.zeros((len(skew), node_count, node_count))
    jacobi[:, degree, degree] = degree * skew
    jacobi[:, degree[1:], degree[:-1]] = np.sqrt(degree[1:] * (1 + degree[:-1] * skew**2 / 4))
    nodes, vectors = np.linalg.eigh(jacobi)
    return np.ascontiguousarray(nodes.T), np.ascontiguousarray(vectors[:, 0].T ** 2)


def _iterate_gamma_rule(
    mean: FloatArray, deviation: FloatArray, skew: FloatArray, node_count: int
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Yield the values and weights of a Gauss rule that matches the three moments."""
    rule = np.rint(np.abs(skew).clip(max=_SKEW_LIMIT) / _SKEW_STEP).astype(np.intp)
    deviation = np.copysign(deviation, skew)
    for nodes, weights in zip(*_tabulate_gamma_rules(node_count), strict=True):
        yield mean + deviation * nodes.take(rule), weights.take(rule)


def _compute_log_factor(on_base: FloatArray, trials: FloatArray) -> FloatArray:
    """Return log10 of runs created per out, per total base."""
    return np.log10(np.maximum(on_base, 1) / trials / np.maximum(trials - on_base, 1))


def _enumerate_total_bases(
    players: IntArray, alpha: FloatArray, trials: FloatArray
) -> Iterator[Atoms]:
    """Yield the exact atoms of each number of times on base up to `_ENUMERATION_LIMIT`."""
    total, counts = alpha[:, 1:].sum(axis=1), np.arange(1.0, _ENUMERATION_LIMIT + 1)[:, None]
    count_masses = _compute_beta_binomial(counts, trials, total, alpha[:, 0]) * (counts < trials)
    # In this order, the players who can still reach a count are always the first ones.
    is_reachable = count_masses[::-1].cumsum(axis=0)[::-1] > _NEGLIGIBLE_MASS
    order = np.argsort(-is_reachable.sum(axis=0), kind="stable")
    tables = (
        alpha[:, 1:].T,
        count_masses,
        _compute_log_factor(counts, trials),
        counts / (total + counts - 1),
    )
    # Single precision halves the memory traffic, and its rounding is far below the bin width.
    hits, masses, log_factors, scales = (
        np.ascontiguousarray(table[:, order], np.float32) for table in tables
    )
    log_bases = np.log10(np.arange(1, 4 * _ENUMERATION_LIMIT + 1, dtype=np.float32))[:, None]
    # A Polya urn. `drawn[k, b]` is the expected count of outcome k, jointly with b total bases.
    probabilities = np.ones((1, len(players)), np.float32)
    drawn = np.zeros((len(hits), 1, len(players)), np.float32)
    for index, size in enumerate(filter(None, is_reachable.sum(axis=1))):
        previous = hits[:, None, :size] * probabilities[:, :size]
        previous += drawn[..., :size]
        base_limit = 4 * (index + 1)
        drawn = np.zeros((len(hits), base_limit + 1, size), np.float32)
        for bases, part in enumerate(previous):
            np.multiply(part, scales[index, :size], out=drawn[bases, bases : bases + len(part)])
        probabilities = drawn.sum(axis=0) / np.float32(index + 1)
        log_rates = log_bases[:base_limit] + log_factors[index, :size]
        yield Atoms(players[order[:size]], log_rates, probabilities[1:] * masses[index, :size])


def _integrate_total_bases(
    players: IntArray, alpha: FloatArray, trials: FloatArray, minimum: int, node_count: int
) -> Iterator[Atoms]:
    """Yield atoms from `minimum` times on base upward, by a gamma rule that matches 3 moments."""
    on_base, masses = _build_count_grid(
        trials, alpha[:, 1:].sum(axis=1), alpha[:, 0], minimum, trials - 1, node_count
    )
    log_factors = _compute_log_factor(on_base, trials)
    cumulants = _compute_cumulants(on_base, alpha[:, 1:], _BASES)
    for bases, weights in _iterate_gamma_rule(*cumulants, _GAUSS_NODE_COUNT):
        probabilities = masses * weights * (bases > 0.5)
        yield Atoms(players, np.log10(np.maximum(bases, 0.5)) + log_factors, probabilities)


def predict_batters(players: IntArray, alpha: FloatArray, trials: FloatArray) -> Iterator[Atoms]:
    """Yield atoms of runs created per out, omitting seasons without an out or a base.

    `alpha` is the posterior over outs, walks, singles, doubles, triples and home runs.
    """
    mean, deviation, _ = _compute_cumulants(trials, alpha, np.minimum(np.arange(6.0), 1))
    is_small = mean - _SMALL_MARGIN * deviation < _ENUMERATION_LIMIT
    if is_small.any():
        yield from _enumerate_total_bases(players[is_small], alpha[is_small], trials[is_small])
    can_exceed = mean + (_GRID_HALF_WIDTH + 1) * deviation > _ENUMERATION_LIMIT
    for group, minimum, node_count in (
        (is_small & can_exceed, _ENUMERATION_LIMIT + 1, _SMALL_GRID_SIZE),
        (~is_small, 1, _GRID_SIZE),
    ):
        if group.any():
            yield from _integrate_total_bases(
                players[group], alpha[group], trials[group], minimum, node_count
            )


def _integrate_fip(
    players: IntArray,
    alpha: FloatArray,
    trials: FloatArray,
    innings_per_out: FloatArray,
    constant: FloatArray,
    node_count: int,
) -> Iterator[Atoms]:
    """Yield atoms from grids of outs and home runs, and a gamma rule for strikeouts and walks."""
    out_alpha, reach_alpha, home_run_alpha = alpha[:, :2], alpha[:, 2:4], alpha[:, 4]
    out_grid = _build_count_grid(
        trials, out_alpha.sum(axis=1), alpha[:, 2:].sum(axis=1), 1, trials, _GRID_SIZE
    )
    for outs, out_mass in zip(*out_grid, strict=True):
        reached, innings = trials - outs, outs * innings_per_out
        home_runs, masses = _build_count_grid(
            reached, home_run_alpha, reach_alpha.sum(axis=1), 0, reached, _GRID_SIZE
        )
        masses *= out_mass / masses.sum(axis=0)
        strikeouts = _compute_cumulants(outs, out_alpha, np.array([0.0, FIP_WEIGHTS["so"]]))
        walks = _compute_cumulants(
            reached - home_runs, reach_alpha, np.array([FIP_WEIGHTS["bb"], 0.0])
        )
        mean = FIP_WEIGHTS["hr"] * home_runs + strikeouts[0] + walks[0]
        deviation = np.hypot(strikeouts[1], walks[1])
        skew = (strikeouts[2] * strikeouts[1] ** 3 + walks[2] * walks[1] ** 3) / deviation**3
        for runs, weights in _iterate_gamma_rule(mean, deviation, skew, node_count):
            fip = runs / innings + constant
            yield Atoms(players, np.log10(np.maximum(fip, 1e-9)), masses * weights * (fip > 0))


def predict_pitchers(
    players: IntArray,
    alpha: FloatArray,
    trials: FloatArray,
    innings_per_out: FloatArray,
    constant: FloatArray,
) -> Iterator[Atoms]:
    """Yield atoms of FIP, omitting seasons without an out and those at or below zero.

    `alpha` is the posterior over outs in play, strikeouts, walks, hits in play and home runs.
    """
    # A small sample's FIP can approach zero, where its logarithm needs many nodes.
    for group, node_count in ((trials < _SMALL_SAMPLE, 12), (trials >= _SMALL_SAMPLE, 3)):
        if group.any():
            yield from _integrate_fip(
                players[group],
                alpha[group],
                trials[group],
                innings_per_out[group],
                constant[group],
                node_count,
            )
