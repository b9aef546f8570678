"""Estimation of the filter's parameters by penalized, recency-weighted likelihood."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from truetalent.arrays import FloatArray, NamedArrays, divide
from truetalent.errors import ConvergenceError
from truetalent.inference.kalman import System, backpropagate, run_filter
from truetalent.talent.multi_season.design import Design
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameter_sets import Parameters
from truetalent.talent.multi_season.states import FACTORS, build_system, stack_blocks

_HALF_LIFE = 25
# The weight of the squared error in wOBA or FIP, relative to one stage's likelihood.
_ERROR_WEIGHT = 2
# Prior precisions. The transition's diagonal has a tenth of its value.
_PENALTIES = {
    "debut": 100, "context": 1000, "usage": 700, "drift": 1500, "volatility": 20,
    "transition": 2000, **dict.fromkeys(FACTORS, 20),
}  # fmt: skip
# Approximate curvature per unit of information, which affects only the speed of convergence.
_CURVATURES = {
    "debut": 2, "context": 0.5, "usage": 2, "drift": 2, "volatility": 0.3, "transition": 1.5,
    **dict(zip(FACTORS, (0.1, 0.2, 0.6), strict=True)),
}  # fmt: skip
# The largest gradient at convergence, in about standard errors of a parameter.
_TOLERANCE = 0.1


@dataclass(frozen=True)
class FilterObjective:
    """The weighted negative log-likelihood, plus the squared error of wOBA or FIP, plus penalties.

    `directions` turn a row's innovations into its weighted error in wOBA or FIP.
    """

    observed: FloatArray
    sampling_variance: FloatArray
    weights: FloatArray
    directions: FloatArray
    blocks: NamedArrays
    step_sizes: tuple[int, ...]

    def cast(self, dtype: type) -> FilterObjective:
        """Return the objective in another floating-point precision."""
        names = ("observed", "sampling_variance", "weights", "directions")
        arrays = {name: getattr(self, name).astype(dtype) for name in names}
        return replace(self, **arrays, blocks={k: v.astype(dtype) for k, v in self.blocks.items()})

    @cached_property
    def prior_mode(self) -> NamedArrays:
        """Independent, persistent stages and no covariates."""
        identity = np.eye(len(self.observed))
        coefficients = {
            name: np.zeros((1 if name == "volatility" else len(identity), len(block)))
            for name, block in self.blocks.items()
        }
        factors = {name: sd * identity for name, sd in zip(FACTORS, (0.8, 0.25, 0.3), strict=True)}
        return coefficients | factors | {"transition": 0.92 * identity}

    def get_penalty(self, name: str) -> FloatArray:
        """Return the prior precision of each element of a parameter."""
        shape = self.prior_mode[name].shape
        return _PENALTIES[name] * (1 - 0.9 * (name == "transition") * np.eye(*shape))

    def _chain_gradient(
        self, parameters: Parameters, system: System, adjoint: System
    ) -> NamedArrays:
        blocks = self.blocks
        usage = adjoint.drift_mean @ blocks["usage"].T
        covariances = (
            adjoint.debut_covariance.sum(axis=-1),
            adjoint.season_covariance,
            adjoint.drift_covariance,
        )
        return {
            "debut": adjoint.debut_mean @ blocks["debut"].T,
            "context": -adjoint.observed @ blocks["context"].T,
            "usage": parameters["transition"].T @ usage,
            "drift": adjoint.drift_mean @ blocks["drift"].T,
            "volatility": (adjoint.drift_scale * system.drift_scale)[None] @ blocks["volatility"].T,
            "transition": adjoint.transition + usage @ parameters["usage"].T,
        } | {
            name: (gradient + gradient.T) @ parameters[name]
            for name, gradient in zip(FACTORS, covariances, strict=True)
        }

    def evaluate(self, parameters: Parameters) -> tuple[float, NamedArrays]:
        """Return the loss and its gradient."""
        cast = {name: value.astype(self.observed.dtype) for name, value in parameters.items()}
        system = build_system(cast, self.observed, self.blocks)
        steps = run_filter(system, self.sampling_variance, self.step_sizes)
        deviances = np.concatenate([step.deviance for step in steps])
        errors = (self.directions * np.hstack([step.innovation for step in steps])).sum(axis=0)
        loss = float((self.weights * deviances + errors**2).sum(dtype=float)) / 2
        adjoint = backpropagate(system, steps, self.weights, errors * self.directions)
        gradient = self._chain_gradient(cast, system, adjoint)
        for name, mode in self.prior_mode.items():
            pull = self.get_penalty(name) * (parameters[name] - mode)
            loss += float((pull * (parameters[name] - mode)).sum()) / 2
            gradient[name] = gradient[name] + pull
        return loss, gradient

    def build_preconditioners(self) -> NamedArrays:
        """Return inverse square roots of each parameter row's approximate Hessian."""
        information = self.weights / (0.4 + self.sampling_variance) + self.directions**2
        preconditioners = {}
        for name, mode in self.prior_mode.items():
            identity = np.eye(mode.shape[1])
            if (block := self.blocks.get(name)) is None:
                hessian = information.sum(axis=1)[:, None, None] * identity
            else:
                weights = self.weights[None] if name == "volatility" else information
                hessian = np.array([(block * row[: block.shape[1]]) @ block.T for row in weights])
            penalty = self.get_penalty(name)[..., None] * identity
            values, vectors = np.linalg.eigh(_CURVATURES[name] * hessian + penalty)
            preconditioners[name] = vectors / np.sqrt(values)[:, None]
        return preconditioners


def build_objective(panel: Panel, design: Design) -> FilterObjective:
    """Return the objective of `design`, which favours recent seasons and regular players."""
    careers = design.careers
    recency = 0.5 ** ((careers.season.max() - careers.season) / _HALF_LIFE)
    trials = careers.select(panel.stages.trials)
    expected_trials = panel.stages.reach[:, careers.season - panel.first_season] * trials.max(
        axis=0
    )
    directions = design.values * divide(trials, expected_trials)
    error_weights = recency * careers.select(panel.counts["trials"]) * (careers.previous >= 0)
    total_error = error_weights @ (directions * design.observed).sum(axis=0) ** 2
    error_weights *= _ERROR_WEIGHT * (recency @ (design.share > 0)) / total_error
    return FilterObjective(
        design.observed,
        design.sampling_variance,
        recency * np.sqrt(2 * design.share),
        directions * np.sqrt(error_weights),
        stack_blocks(design),
        careers.step_sizes,
    )


def fit_parameters(objective: FilterObjective, start: Parameters | None = None) -> NamedArrays:
    """Minimize `objective` from `start`, which must not have seen later seasons."""
    from scipy.optimize import minimize

    origin = start or objective.prior_mode
    preconditioners = objective.build_preconditioners()
    offsets = np.cumsum([origin[name].size for name in preconditioners])

    def unpack(vector: FloatArray) -> NamedArrays:
        parts = zip(preconditioners.items(), np.split(vector, offsets[:-1]), strict=True)
        return {
            name: origin[name] + np.matvec(matrix, part.reshape(origin[name].shape))
            for (name, matrix), part in parts
        }

    def evaluate(vector: FloatArray, cast: FilterObjective) -> tuple[float, FloatArray]:
        loss, gradient = cast.evaluate(unpack(vector))
        parts = [np.vecmat(gradient[name], matrix) for name, matrix in preconditioners.items()]
        return loss, np.concatenate(parts, axis=None)

    vector = np.zeros(offsets[-1])
    # Single precision is twice as fast, but its rounding can stall the line search.
    for dtype in (np.float32, np.float64):
        result = minimize(
            evaluate,
            vector,
            args=(objective.cast(dtype),),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": 1000, "maxcor": 20, "ftol": 0, "gtol": _TOLERANCE},
        )
        vector = result.x
        if np.abs(result.jac).max() <= _TOLERANCE:
            return unpack(vector)
    raise ConvergenceError(f"The multi-season fit did not converge: {result.message}")
