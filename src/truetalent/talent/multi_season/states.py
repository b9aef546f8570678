"""Parameters and a design combined into the filter's system, and its state estimates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, NamedArrays
from truetalent.inference.kalman import System, run_filter, smooth_signals, transform_covariance
from truetalent.talent.multi_season.design import Design
from truetalent.talent.multi_season.parameter_sets import (
    Parameters,
    name_coefficients,
    stack_coefficients,
)

# Stacked parameters are a matrix per design block, `transition`, and these covariance factors.
FACTORS = ("debut_factor", "season_factor", "drift_factor")
# Added to the debut variance, both as a share of it and in the direction of overall quality.
_UNKNOWN_POSITION_VARIANCE = 0.3


@dataclass(frozen=True)
class States:
    """Talent in each row's season and in the next, in SDs, apart from the `context` shift."""

    mean: FloatArray
    covariance: FloatArray
    context: FloatArray
    next_mean: FloatArray
    next_covariance: FloatArray


def stack_blocks(design: Design) -> dict[str, FloatArray]:
    """Return each block as covariates by rows. `debut` has the first step's rows only."""
    blocks = {name: np.array(list(block.values())) for name, block in design.blocks.items()}
    return blocks | {"debut": blocks["debut"][:, : design.careers.step_sizes[0]]}


def stack_parameters(parameters: Parameters, design: Design) -> NamedArrays:
    """Return the filter's parameters, with one matrix per block in the design's order."""
    blocks = {
        name: stack_coefficients(parameters, name, block) for name, block in design.blocks.items()
    }
    return blocks | {name: parameters[name] for name in (*FACTORS, "transition")}


def name_parameters(matrices: NamedArrays, design: Design) -> NamedArrays:
    """Invert `stack_parameters`."""
    named = {name: matrices[name] for name in (*FACTORS, "transition")}
    for name, block in design.blocks.items():
        named |= name_coefficients(name, block, matrices[name])
    return named


def build_system(
    parameters: Parameters, observed: FloatArray, blocks: Mapping[str, FloatArray]
) -> System:
    """Return the state-space model of stacked `parameters`."""
    debut, season, drift = (parameters[name] @ parameters[name].T for name in FACTORS)
    transition = parameters["transition"]
    return System(
        observed=observed - parameters["context"] @ blocks["context"],
        debut_mean=parameters["debut"] @ blocks["debut"],
        debut_covariance=np.repeat(debut[..., None], blocks["debut"].shape[1], axis=-1),
        season_covariance=season,
        transition=transition,
        drift_mean=(transition @ parameters["usage"]) @ blocks["usage"]
        + parameters["drift"] @ blocks["drift"],
        drift_scale=np.exp(parameters["volatility"][0] @ blocks["volatility"]),
        drift_covariance=drift,
    )


def _widen_debuts(system: System, design: Design) -> System:
    """Widen the prior of a batter without a position, who may even be a pitcher."""
    debuts = slice(design.careers.step_sizes[0])
    direction = design.quality_direction[:, debuts]
    extra = system.debut_covariance + direction[:, None] * direction
    weight = _UNKNOWN_POSITION_VARIANCE * design.lacks_position[debuts]
    return replace(system, debut_covariance=system.debut_covariance + weight * extra)


def _center_seasons(
    design: Design, mean: FloatArray, covariance: FloatArray, is_complete: BoolArray
) -> FloatArray:
    """Shift `mean` so that the luck of each season's `is_complete` rows sums to 0.

    The fitted drift assumes the major leagues' turnover, and would bias a league with another.
    Each row moves as far as its estimate rests on the prior.
    """
    weights = is_complete / design.sampling_variance
    prior_share = 1 - np.diagonal(covariance).T / design.sampling_variance
    _, season_index = np.unique(design.careers.season, return_inverse=True)
    luck, response = (
        np.array([np.bincount(season_index, row) for row in weights * values])
        for values in (design.observed - mean, prior_share)
    )
    # A unit prior on the shift keeps it at 0 for a stage that the season does not record.
    return np.asarray(mean + prior_share * (luck / (response + 1))[:, season_index])


def estimate_season_talent(
    parameters: Parameters, design: Design, is_complete: BoolArray, *, look_ahead: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the mean and covariance of the state that each row's trials were drawn from.

    It includes the row's context and its season's own effect. `is_complete` marks the rows of the
    seasons whose whole league is in `design`.
    """
    blocks, parameters = stack_blocks(design), stack_parameters(parameters, design)
    system = _widen_debuts(build_system(parameters, design.observed, blocks), design)
    steps = run_filter(system, design.sampling_variance, design.careers.step_sizes)
    mean, covariance = smooth_signals(
        system, design.sampling_variance, steps, look_ahead=look_ahead
    )
    mean += design.observed - system.observed + parameters["usage"] @ blocks["usage"]
    return _center_seasons(design, mean, covariance, is_complete), covariance


def estimate_states(parameters: Parameters, design: Design) -> States:
    """Filter the design's careers."""
    blocks, parameters = stack_blocks(design), stack_parameters(parameters, design)
    system = _widen_debuts(build_system(parameters, design.observed, blocks), design)
    steps = run_filter(system, design.sampling_variance, design.careers.step_sizes)
    mean = np.concatenate([step.mean for step in steps], axis=-1)
    covariance = np.concatenate([step.covariance for step in steps], axis=-1)
    return States(
        mean=mean + parameters["usage"] @ blocks["usage"],
        covariance=covariance,
        context=design.observed - system.observed,
        next_mean=system.transition @ mean + system.drift_mean,
        next_covariance=transform_covariance(system.transition, covariance)
        + system.drift_covariance[..., None] * system.drift_scale,
    )
