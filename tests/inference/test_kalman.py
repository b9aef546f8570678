from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats

from truetalent.inference.kalman import System, backpropagate, run_filter, smooth_signals

DIMENSION = 3


def build_system(generator, step_sizes):
    def draw_covariance():
        factor = generator.normal(size=(DIMENSION, DIMENSION))
        return factor @ factor.T / DIMENSION + 0.1 * np.eye(DIMENSION)

    row_count, player_count = sum(step_sizes), step_sizes[0]
    system = System(
        observed=generator.normal(size=(DIMENSION, row_count)),
        debut_mean=generator.normal(size=(DIMENSION, player_count)),
        debut_covariance=np.repeat(draw_covariance()[..., None], player_count, axis=-1),
        season_covariance=draw_covariance(),
        transition=0.8 * np.eye(DIMENSION) + 0.1 * generator.normal(size=(DIMENSION, DIMENSION)),
        drift_mean=generator.normal(size=(DIMENSION, row_count)),
        drift_scale=generator.uniform(0.5, 2, row_count),
        drift_covariance=draw_covariance(),
    )
    return system, generator.uniform(0.1, 2, (DIMENSION, row_count))


def compute_deviances(steps):
    return np.concatenate([step.deviance for step in steps])


def test_filter_equals_conditioning_the_joint_normal():
    system, noise = build_system(np.random.default_rng(0), (1, 1))
    steps = run_filter(system, noise, (1, 1))
    transition, first = system.transition, system.debut_covariance[..., 0]
    second = transition @ first @ transition.T + system.drift_scale[0] * system.drift_covariance
    states = np.block([[first, first @ transition.T], [transition @ first, second]])
    joint = states + np.kron(np.eye(2), system.season_covariance) + np.diag(noise.T.ravel())
    debut = system.debut_mean[:, 0]
    mean = np.concatenate([debut, transition @ debut + system.drift_mean[:, 0]])
    observed = system.observed.T.ravel()
    gain = states[DIMENSION:] @ np.linalg.inv(joint)
    assert steps[1].mean[:, 0] == pytest.approx(mean[DIMENSION:] + gain @ (observed - mean))
    assert steps[1].covariance[..., 0] == pytest.approx(second - gain @ states[:, DIMENSION:])
    log_likelihood = -(compute_deviances(steps).sum() + len(mean) * np.log(2 * np.pi)) / 2
    assert log_likelihood == pytest.approx(stats.multivariate_normal(mean, joint).logpdf(observed))


@pytest.mark.parametrize("look_ahead", [True, False])
def test_smoother_equals_conditioning_the_joint_normal(look_ahead):
    step_sizes, rows = (3, 2, 2, 1), [0, 3, 5, 7]
    system, noise = build_system(np.random.default_rng(2), step_sizes)
    steps = run_filter(system, noise, step_sizes)
    means, covariances = smooth_signals(system, noise, steps, look_ahead=look_ahead)
    # Each state of the first career is a linear function of the debut and of the drifts.
    powers = [np.linalg.matrix_power(system.transition, lag) for lag in range(4)]
    loadings = np.block([[powers[i - j] * (i >= j) for j in range(4)] for i in range(4)])
    prior_mean = loadings @ np.append(system.debut_mean[:, 0], system.drift_mean[:, rows[:-1]].T)
    drifts = [system.drift_scale[row] * system.drift_covariance for row in rows[:-1]]
    prior = loadings @ linalg.block_diag(system.debut_covariance[..., 0], *drifts) @ loadings.T
    prior += np.kron(np.eye(4), system.season_covariance)
    joint = prior + np.diag(noise[:, rows].T.ravel())
    innovations = system.observed[:, rows].T.ravel() - prior_mean
    for index, row in enumerate(rows):
        own = slice(DIMENSION * index, DIMENSION * (index + 1))
        seen = slice(None if look_ahead else own.stop)
        gain = prior[own, seen] @ np.linalg.inv(joint[seen, seen])
        assert means[:, row] == pytest.approx(prior_mean[own] + gain @ innovations[seen])
        assert covariances[..., row] == pytest.approx(prior[own, own] - gain @ prior[seen, own])


@pytest.mark.parametrize("field", list(System.__dataclass_fields__))
def test_gradient_equals_finite_differences(field):
    generator, step_sizes = np.random.default_rng(1), (4, 3, 1)
    system, noise = build_system(generator, step_sizes)
    weights, linear = generator.uniform(size=8), generator.normal(size=(DIMENSION, 8))
    direction = generator.normal(size=getattr(system, field).shape)
    if field.endswith("covariance"):
        direction += direction.swapaxes(0, 1)

    def compute_loss(step):
        shifted = replace(system, **{field: getattr(system, field) + step * direction})
        steps = run_filter(shifted, noise, step_sizes)
        innovations = np.hstack([s.innovation for s in steps])
        return weights @ compute_deviances(steps) / 2 + (linear * innovations).sum()

    gradient = backpropagate(system, run_filter(system, noise, step_sizes), weights, linear)
    expected = (compute_loss(1e-6) - compute_loss(-1e-6)) / 2e-6
    assert (getattr(gradient, field) * direction).sum() == pytest.approx(expected, rel=1e-5)
