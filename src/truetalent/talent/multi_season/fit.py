"""Estimation of the filter's parameters by penalized, recency-weighted likelihood."""

from dataclasses import dataclass

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.errors import ConvergenceError
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.design import Design
from truetalent.talent.multi_season.kalman import backpropagate, run_filter
from truetalent.talent.multi_season.model import FACTORS, build_system, stack_blocks
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameters import Parameters
from truetalent.talent.multi_season.values import compute_stage_values


@dataclass(frozen=True)
class Settings:
    """The fit's hyperparameters. Penalties are prior precisions of the coefficients."""

    half_life: float = 12
    error_weight: float = 3.0
    debut: float = 100
    context: float = 1000
    usage: float = 1500
    drift: float = 1500
    volatility: float = 20
    transition: float = 2000
    factor: float = 20
    tolerance: float = 0.05


def compute_error_directions(panel: Panel, design: Design) -> FloatArray:
    """Return the weights that turn innovations into an error in wOBA or FIP."""
    trials, league = panel.stages.trials, panel.league
    total = trials.max(axis=0)
    reach = np.array([league.compute_rates(row, total) for row in trials])
    return compute_stage_values(panel, design.careers) * design.careers.select(
        divide(trials, reach * total)
    )


class Objective:
    """The negative log-likelihood, plus the squared error of wOBA or FIP, plus penalties."""

    def __init__(
        self, panel: Panel, design: Design, settings: Settings, dtype: type = np.float32
    ) -> None:
        careers = design.careers
        recency = 0.5 ** ((careers.season.max() - careers.season) / settings.half_life)
        trials = careers.select(panel.counts["trials"])
        directions = compute_error_directions(panel, design)
        error_weights = recency * trials * (careers.previous >= 0)
        errors = (directions * design.observed).sum(axis=0)
        error_weights *= (
            settings.error_weight * (recency * (trials > 0)).sum() / (error_weights @ errors**2)
        )
        self.dtype, self.settings, self.step_sizes = dtype, settings, careers.step_sizes
        self.weights = (recency * (trials > 0)).astype(dtype)
        self.directions = (directions * np.sqrt(error_weights)).astype(dtype)
        self.observed = design.observed.astype(dtype)
        self.sampling_variance = design.sampling_variance.astype(dtype)
        self.blocks = {name: block.astype(dtype) for name, block in stack_blocks(design).items()}

    def initialize_parameters(self) -> dict[str, FloatArray]:
        """Return the mode of the penalty: independent, persistent stages and no covariates."""
        identity = np.eye(len(self.observed))
        coefficients = {
            name: np.zeros((1 if name == "volatility" else len(identity), len(block)))
            for name, block in self.blocks.items()
        }
        factors = {name: sd * identity for name, sd in zip(FACTORS, (0.8, 0.25, 0.3), strict=True)}
        return coefficients | factors | {"transition": 0.92 * identity}

    def get_penalty(self, name: str) -> FloatArray | float:
        """Return the prior precision of a parameter."""
        if name == "transition":
            return self.settings.transition * (1 - 0.9 * np.eye(len(self.observed)))
        return float(getattr(self.settings, "factor" if name in FACTORS else name))

    def evaluate(self, parameters: Parameters) -> tuple[float, dict[str, FloatArray]]:
        """Return the loss and its gradient."""
        cast = {name: value.astype(self.dtype) for name, value in parameters.items()}
        system, blocks = build_system(cast, self.observed, self.blocks), self.blocks
        steps = run_filter(system, self.sampling_variance, self.step_sizes)
        innovations = np.concatenate([step.innovation for step in steps], axis=-1)
        deviance = np.concatenate(
            [(s.innovation * s.weighted_innovation).sum(axis=0) + s.log_determinant for s in steps]
        )
        errors = (self.directions * innovations).sum(axis=0)
        loss = float((self.weights * deviance + errors**2).sum(dtype=float)) / 2
        adjoint = backpropagate(system, steps, self.weights, errors * self.directions)
        usage = adjoint.drift_mean @ blocks["usage"].T
        covariances = (
            adjoint.debut_covariance.sum(axis=-1),
            adjoint.season_covariance,
            adjoint.drift_covariance,
        )
        gradient = {
            "debut": adjoint.debut_mean @ blocks["debut"].T,
            "context": -adjoint.observed @ blocks["context"].T,
            "usage": cast["transition"].T @ usage,
            "drift": adjoint.drift_mean @ blocks["drift"].T,
            "volatility": (adjoint.drift_scale * system.drift_scale)[None] @ blocks["volatility"].T,
            "transition": adjoint.transition + usage @ cast["usage"].T,
        } | {name: (g + g.T) @ cast[name] for name, g in zip(FACTORS, covariances, strict=True)}
        for name, center in self.initialize_parameters().items():
            pull = self.get_penalty(name) * (parameters[name] - center)
            loss += float((pull * (parameters[name] - center)).sum()) / 2
            gradient[name] = gradient[name] + pull
        return loss, gradient

    def build_preconditioners(self) -> dict[str, FloatArray]:
        """Return inverse square roots of each parameter row's approximate Hessian."""
        stage_count = len(self.observed)
        information = self.weights / (0.4 + self.sampling_variance)
        information = information + self.directions**2
        total = information.sum(axis=1)
        hessians = {}
        for name, block in self.blocks.items():
            factor = {"debut": 2.0, "context": 0.5, "volatility": 0.3}.get(name, 2.0)
            weights = (self.weights[None] if name == "volatility" else information)[
                :, : block.shape[1]
            ]
            hessians[name] = np.array(
                [factor * (block * row) @ block.T for row in weights], dtype=float
            )
        for name, factor in zip((*FACTORS, "transition"), (0.1, 0.2, 0.6, 1.5), strict=True):
            hessians[name] = factor * total[:, None, None] * np.eye(stage_count)
        preconditioners = {}
        for name, hessian in hessians.items():
            penalty = np.broadcast_to(self.get_penalty(name), hessian.shape[:2])
            values, vectors = np.linalg.eigh(
                hessian + penalty[..., None] * np.eye(hessian.shape[1])
            )
            preconditioners[name] = vectors / np.sqrt(values)[:, None]
        return preconditioners


def fit_parameters(objective: Objective, start: Parameters | None = None) -> dict[str, FloatArray]:
    """Minimize `objective` from `start`, which must not have seen later seasons."""
    from scipy.optimize import minimize

    origin = start or objective.initialize_parameters()
    preconditioners = objective.build_preconditioners()
    offsets = np.cumsum([origin[name].size for name in preconditioners])

    def unpack(vector: FloatArray) -> dict[str, FloatArray]:
        parts = zip(preconditioners.items(), np.split(vector, offsets[:-1]), strict=True)
        return {
            name: origin[name] + np.matvec(matrix, part.reshape(origin[name].shape))
            for (name, matrix), part in parts
        }

    def evaluate(vector: FloatArray) -> tuple[float, FloatArray]:
        loss, gradient = objective.evaluate(unpack(vector))
        parts = [
            np.vecmat(gradient[name], matrix).ravel() for name, matrix in preconditioners.items()
        ]
        return loss, np.concatenate(parts)

    tolerance = objective.settings.tolerance
    options = {"maxiter": 1000, "maxcor": 20, "ftol": 0, "gtol": tolerance}
    result = minimize(evaluate, np.zeros(offsets[-1]), jac=True, method="L-BFGS-B", options=options)
    if np.abs(result.jac).max() > 4 * tolerance:
        raise ConvergenceError(f"The multi-season fit did not converge: {result.message}")
    return unpack(result.x)
