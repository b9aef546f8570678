"""The options that choose an estimator, its prior and its population."""

from dataclasses import dataclass, field
from pathlib import Path

from truetalent.api.common.options import Names, check_choice, check_integer, list_names
from truetalent.api.common.prior_files import PriorChoice, PriorOption, resolve_prior
from truetalent.errors import InputError
from truetalent.talent.prior import Prior
from truetalent.talent.registry import ESTIMATORS, MULTI_SEASON, REGRESSION_TARGETS
from truetalent.talent.sample import FitSettings


@dataclass(frozen=True)
class EstimatorOptions:
    """Validated options. A `method` of None is the most accurate one that applies."""

    method: str | None = None
    prior: PriorChoice = "fitted"
    prior_by: tuple[str, ...] = ()
    population_min_trials: int | None = None
    settings: FitSettings = field(default_factory=FitSettings)
    is_single_season: bool = False
    input_paths: tuple[Path, ...] = ()

    @property
    def minimum_trials(self) -> int:
        """The fewest trials of a row in the population."""
        floor = self.settings.sample_size if self.method == "birnbaum" else 1
        return max(self.population_min_trials or 0, floor)

    def imply_stat(self, role: str | None, stat: str | None) -> tuple[str | None, str | None]:
        """Return `role` and `stat` or, where they are None, those of a saved prior."""
        if isinstance(self.prior, Prior):
            return role or self.prior.role, stat or self.prior.stat
        return role, stat


def _get_prior_method(prior: PriorChoice) -> str | None:
    if isinstance(prior, Prior):
        return prior.method
    if prior == "fitted":
        return None
    return "beta-binomial" if isinstance(prior, tuple) and len(prior) == 2 else "dirichlet"


def parse_estimator_options(
    method: str | None,
    *,
    prior: PriorOption = None,
    prior_by: Names = None,
    population_min_trials: int | None = None,
    sample_size: int | None = None,
    repeats: int | None = None,
    regress_to: str | None = None,
    seed: int = 0,
    is_single_season: bool = False,
) -> EstimatorOptions:
    """Validate the options. One that only one method has selects that method."""
    check_integer("population_min_trials", population_min_trials, 0)
    check_integer("sample_size", sample_size, 2)
    check_integer("repeats", repeats, 1, 100_000)
    check_integer("seed", seed, 0, 2**63)
    method = method and check_choice("method", method, ESTIMATORS)
    choice, input_paths = resolve_prior(prior)
    columns = tuple(list_names(prior_by))
    implied_methods = {
        "--prior": _get_prior_method(choice),
        "--prior-by": "beta-binomial" if columns else None,
        "--sample-size": sample_size and "birnbaum",
        "--repeats": repeats and "birnbaum",
        "--regress-to": regress_to and "birnbaum",
    }
    for option, implied in implied_methods.items():
        if implied and method not in (None, implied):
            raise InputError(f"This {option} applies to the {implied} method, not to {method}.")
        method = str(implied) if implied else method
    if isinstance(choice, Prior):
        columns = choice.columns
    elif choice != "fitted" and columns:
        raise InputError("--prior-by needs a fitted prior. Omit --prior.")
    is_single_season = is_single_season or population_min_trials is not None
    if method == MULTI_SEASON and is_single_season:
        raise InputError(
            "The multi-season prior is each player's own history, so --population-min-trials, "
            "--save-prior, --line and --prior-only do not apply. Use --method multivariate."
        )
    target = check_choice("regress_to", regress_to or "solved", REGRESSION_TARGETS)
    settings = FitSettings(sample_size or FitSettings.sample_size, repeats, target, seed)
    return EstimatorOptions(
        method, choice, columns, population_min_trials, settings, is_single_season, input_paths
    )
