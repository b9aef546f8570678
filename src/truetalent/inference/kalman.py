"""A batched Kalman filter, its smoother and its reverse-mode gradient.

Arrays hold lines on the last axis, where NumPy vectorizes small-matrix algebra best. Lines are
ordered by career step, longest career first, so each step's players are a prefix of the last's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from truetalent.arrays import FloatArray


@dataclass(frozen=True)
class System:
    """A linear Gaussian state-space model, or a gradient with respect to one.

    A player's state starts at N(`debut_mean`, `debut_covariance`). A line observes it with
    covariance `season_covariance` + diag(`sampling_variance`). The next state has the mean
    `transition` @ state + `drift_mean` and the added covariance `drift_scale * drift_covariance`.
    """

    observed: FloatArray
    debut_mean: FloatArray
    debut_covariance: FloatArray
    season_covariance: FloatArray
    transition: FloatArray
    drift_mean: FloatArray
    drift_scale: FloatArray
    drift_covariance: FloatArray


@dataclass(frozen=True)
class Step:
    """The filter's values at one career step."""

    lines: slice
    innovation: FloatArray
    precision: FloatArray
    weighted_innovation: FloatArray
    deviance: FloatArray
    gain: FloatArray
    mean: FloatArray
    covariance: FloatArray


def _multiply_matrices(left: FloatArray, right: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ijn,jkn->ikn", left, right))


def _multiply_vector(matrix: FloatArray, vector: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ijn,jn->in", matrix, vector))


def transform_covariance(matrix: FloatArray, covariance: FloatArray) -> FloatArray:
    """Return `matrix` @ `covariance` @ `matrix`.T for each line."""
    return matrix @ (matrix @ covariance).transpose(1, 0, 2)


def _invert_in_place(matrix: FloatArray) -> FloatArray:
    """Invert positive-definite matrices by Gauss-Jordan elimination; return log determinants."""
    pivots = np.empty_like(matrix[0])
    for index in range(len(matrix)):
        pivots[index] = matrix[index, index]
        column = matrix[:, index].copy()
        matrix[:, index] = 0
        matrix[index, index] = 1
        row = matrix[index] / pivots[index]
        matrix -= column[:, None] * row
        matrix[index] = row
    return np.asarray(np.log(pivots).sum(axis=0))


def run_filter(
    system: System, sampling_variance: FloatArray, step_sizes: Sequence[int]
) -> list[Step]:
    """Filter every career. `step_sizes` counts the players at each career step."""
    steps: list[Step] = []
    diagonal = np.arange(len(system.transition))
    mean, covariance = system.debut_mean, system.debut_covariance
    for start, stop in pairwise(accumulate(step_sizes, initial=0)):
        lines, size = slice(start, stop), stop - start
        if steps:
            previous = steps[-1]
            parents = slice(previous.lines.start, previous.lines.start + size)
            mean = system.transition @ previous.mean[:, :size] + system.drift_mean[:, parents]
            covariance = transform_covariance(system.transition, previous.covariance[..., :size])
            covariance += system.drift_covariance[..., None] * system.drift_scale[parents]
        precision = covariance + system.season_covariance[..., None]
        precision[diagonal, diagonal] += sampling_variance[:, lines]
        log_determinant = _invert_in_place(precision)
        innovation = system.observed[:, lines] - mean
        weighted = _multiply_vector(precision, innovation)
        gain = _multiply_matrices(covariance, precision)
        steps.append(
            Step(
                lines,
                innovation,
                precision,
                weighted,
                log_determinant + (innovation * weighted).sum(axis=0),
                gain,
                mean + _multiply_vector(covariance, weighted),
                covariance - _multiply_matrices(gain, covariance),
            )
        )
    return steps


def smooth_signals(
    system: System, sampling_variance: FloatArray, steps: Sequence[Step], *, look_ahead: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the mean and covariance of each line's state plus its season's own effect.

    That is the observation less its sampling noise. Without `look_ahead`, a line is conditioned on
    no later one. Durbin and Koopman's disturbance smoother (2012, section 4.5) gives the result of
    Rauch, Tung and Striebel's without another matrix inversion.
    """
    scores = np.concatenate([step.weighted_innovation for step in steps], axis=-1)
    precisions = np.concatenate([step.precision for step in steps], axis=-1)
    if look_ahead:
        # The gradient and curvature of the later lines' log likelihood in the next state.
        score, information = steps[-1].weighted_innovation, steps[-1].precision
        for step in reversed(steps[:-1]):
            size = score.shape[-1]
            parents, gain = slice(step.lines.start, step.lines.start + size), step.gain[..., :size]
            later_score = system.transition.T @ score
            later = transform_covariance(system.transition.T, information)
            product = _multiply_matrices(later, gain)
            scores[:, parents] -= _multiply_vector(gain.transpose(1, 0, 2), later_score)
            precisions[..., parents] += _multiply_matrices(gain.transpose(1, 0, 2), product)
            score, information = scores[:, step.lines].copy(), precisions[..., step.lines].copy()
            score[:, :size] += later_score
            information[..., :size] += later - product - product.transpose(1, 0, 2)
    covariance = -sampling_variance[:, None] * precisions * sampling_variance
    diagonal = np.arange(len(scores))
    covariance[diagonal, diagonal] += sampling_variance
    return system.observed - sampling_variance * scores, covariance


def backpropagate(
    system: System, steps: Sequence[Step], weights: FloatArray, innovation_gradient: FloatArray
) -> System:
    """Return the gradient of the weighted negative log-likelihood plus a loss on innovations.

    `innovation_gradient` is that second loss's gradient with respect to each line's innovation.
    """
    gradient = System(**{name: np.zeros_like(value) for name, value in vars(system).items()})
    transition = system.transition
    mean_adjoint, covariance_adjoint = gradient.debut_mean, gradient.debut_covariance
    for step in reversed(steps):
        posterior_mean, posterior = np.zeros_like(step.mean), np.zeros_like(step.covariance)
        if step is not steps[-1]:
            size = mean_adjoint.shape[-1]
            parents = slice(step.lines.start, step.lines.start + size)
            gradient.drift_mean[:, parents] = mean_adjoint
            gradient.drift_scale[parents] = np.tensordot(
                system.drift_covariance, covariance_adjoint
            )
            gradient.drift_covariance[:] += covariance_adjoint @ system.drift_scale[parents]
            half = transition.T @ covariance_adjoint
            gradient.transition[:] += mean_adjoint @ step.mean[:, :size].T
            gradient.transition[:] += 2 * np.tensordot(
                half, step.covariance[..., :size], ((1, 2), (1, 2))
            )
            posterior_mean[:, :size] = transition.T @ mean_adjoint
            posterior[..., :size] = transition.T @ half.transpose(1, 0, 2)
        weight, weighted = weights[step.lines], step.weighted_innovation
        gain_transposed = step.gain.transpose(1, 0, 2)
        through_gain = _multiply_vector(gain_transposed, posterior_mean)
        observed = through_gain + weight * weighted + innovation_gradient[:, step.lines]
        product = _multiply_matrices(posterior, step.gain)
        noise = _multiply_matrices(gain_transposed, product) + weight / 2 * step.precision
        noise -= (through_gain + weight / 2 * weighted)[:, None] * weighted
        gradient.observed[:, step.lines] = observed
        gradient.season_covariance[:] += noise.sum(axis=-1)
        mean_adjoint = posterior_mean - observed
        prior = noise + posterior_mean[:, None] * weighted + posterior - 2 * product
        covariance_adjoint = (prior + prior.transpose(1, 0, 2)) / 2
    gradient.debut_mean[:] = mean_adjoint
    gradient.debut_covariance[:] = covariance_adjoint
    return gradient
