"""The registry of replacement-level methods.

A method takes a `LevelRequest` and returns a frame with one row for each of the request's seasons:
`season`, `level`, `lower` and `upper`, in runs created per out for batters and FIP for pitchers,
and any columns of its own. It omits a season that it cannot support, and raises
`InsufficientDataError` if it supports none.
"""

from collections.abc import Callable, Sequence

import polars as pl

from truetalent.errors import ConvergenceError, InputError, InsufficientDataError
from truetalent.inference.dirichlet import DirichletPrior
from truetalent.options import describe_seasons
from truetalent.progress import track_progress
from truetalent.talent.outcomes import check_outcome_prior, get_outcome_matrix
from truetalent.talent.prior import Prior
from truetalent.talent.prior_files import PriorChoice
from truetalent.value.replacement.binning import MINIMUM_PLAYER_COUNT
from truetalent.value.replacement.heuristic import estimate_heuristic_level
from truetalent.value.replacement.level_request import LevelRequest
from truetalent.value.replacement.mixture_levels import (
    estimate_mixture_level,
    estimate_pooled_level,
)
from truetalent.value.replacement.roster import estimate_roster_level
from truetalent.value.replacement.standard import estimate_standard_level

STANDARD = "standard"
REPLACEMENT_METHODS: dict[str, Callable[[LevelRequest], pl.DataFrame]] = {
    "mixture": estimate_mixture_level,
    "pooled": estimate_pooled_level,
    "heuristic": estimate_heuristic_level,
    "roster": estimate_roster_level,
    STANDARD: estimate_standard_level,
}
_LEADING_COLUMNS = (
    *("season", "role", "method", "level", "lower", "upper", "league_ratio", "runs_below_average"),
)


def estimate_level(request: LevelRequest, method: str) -> pl.DataFrame:
    """Run a registered method and add the level's `league_ratio` and `runs_below_average`."""
    levels = REPLACEMENT_METHODS[method](request)
    level, league_rate = pl.col("level"), pl.col("league_rate")
    return (
        levels.join(request.league, on="season", nulls_equal=True, maintain_order="left")
        .with_columns(
            role=pl.lit(request.role),
            method=pl.lit(method),
            league_ratio=(level / league_rate).fill_nan(None),
            runs_below_average=(level - league_rate) * pl.col("runs_per_unit"),
        )
        .drop("runs_per_unit", "^total_.*$")
    )


def estimate_levels(
    request: LevelRequest, methods: Sequence[str]
) -> tuple[pl.DataFrame, list[str]]:
    """Run each method; one that cannot apply leaves a note, unless none can."""
    frames, errors, notes = [], [], []
    seasons = request.league["season"].to_list()
    for method in track_progress(methods, "Estimating levels") if len(seasons) > 1 else methods:
        try:
            frames.append(estimate_level(request, method))
        except (InsufficientDataError, ConvergenceError) as error:
            errors.append(error)
            notes.append(f"No {method} level: {error}")
            continue
        if omitted := sorted(set(seasons) - set(frames[-1]["season"])):
            notes.append(
                f"No {method} level in {', '.join(map(str, omitted))}: the population is too small "
                f"(the mixture needs {MINIMUM_PLAYER_COUNT} players), or the fit did not converge."
            )
    if not frames:
        raise errors[0]
    if omitted := sorted(set(request.population.seasons) - set(seasons), key=str):
        notes.append(f"No population in {describe_seasons(omitted)}.")
    rows = pl.concat(frames, how="diagonal_relaxed")
    return rows.select(*_LEADING_COLUMNS, pl.exclude(_LEADING_COLUMNS)), notes


def convert_prior(prior: PriorChoice, role: str) -> str | tuple[float, ...]:
    """Return the `prior` option as the mixture takes it."""
    if isinstance(prior, Prior):
        if not isinstance(prior.model, DirichletPrior) or prior.role != role:
            raise InputError(f'The mixture needs a {role} prior saved with `method="dirichlet"`.')
        prior = tuple(prior.model.alpha @ get_outcome_matrix(role) + 1e-9)
    if isinstance(prior, tuple):
        check_outcome_prior(role, prior)
    return prior
