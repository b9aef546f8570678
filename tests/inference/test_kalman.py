from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from truetalent.inference.kalman import System, backpropagate, run_filter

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
