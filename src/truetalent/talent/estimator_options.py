"""The estimator that a command's options choose."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from truetalent.options import Names, check_choice, list_names, refuse_options
from truetalent.stats.support import StatOption
from truetalent.talent.adaptive_estimator import AdaptiveEstimator
from truetalent.talent.estimators import (
    ESTIMATORS,
    BetaBinomialEstimator,
    BirnbaumEstimator,
    DefaultEstimator,
    DirichletEstimator,
    MultiSeasonEstimator,
    SavedPriorEstimator,
)
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.prior import Prior
from truetalent.talent.prior_files import PriorOption, resolve_prior

type MethodOption = str | TalentEstimator | None


class EstimatorChoice(NamedTuple):
    """The estimator, and the prior file that it was read from, if any."""

    estimator: TalentEstimator
    input_paths: tuple[Path, ...]

    @property
    def is_fitted(self) -> bool:
        """Whether the prior is fitted to the lines, and not given."""
        is_given = getattr(self.estimator, "parameters", None) is not None
        return not (is_given or isinstance(self.estimator, SavedPriorEstimator))

    def imply_stat(self, role: str | None, stat: StatOption) -> tuple[str | None, StatOption]:
        """Return `role` and `stat` or, where they are None, those of a saved prior."""
        if isinstance(self.estimator, SavedPriorEstimator):
            return role or self.estimator.prior.role, stat or self.estimator.prior.stat
        return role, stat


def choose_estimator(
    method: MethodOption,
    *,
    prior: PriorOption = None,
    prior_by: Names = None,
    population_min_trials: int | None = None,
    one_season_options: Mapping[str, object] | None = None,
    uses_history: bool = True,
    look_ahead: bool = True,
    **birnbaum_settings: Any,
) -> EstimatorChoice:
    """Validate the options. One that only one method has selects that method.

    `one_season_options` are those of the caller that need a one-season prior.
    """
    choice, input_paths = resolve_prior(prior)
    # The seed's default is 0, so only another value shows that it was given.
    settings = {k: v for k, v in birnbaum_settings.items() if v is not None and (v or k != "seed")}
    if "repeats" not in settings:
        refuse_options("without `repeats`", seed=settings.get("seed"))
    implied: TalentEstimator | None = None
    if choice != "fitted":
        refuse_options(
            "to a given `prior`",
            prior_by=prior_by,
            population_min_trials=population_min_trials,
            **settings,
        )
        if isinstance(choice, Prior):
            implied = SavedPriorEstimator(choice)
        elif isinstance(choice, tuple) and len(choice) == 2:
            implied = BetaBinomialEstimator(parameters=choice)
        else:
            implied = DirichletEstimator(choice if isinstance(choice, tuple) else "daub")
    elif list_names(prior_by):
        refuse_options("together with `prior_by`", **settings)
        implied = BetaBinomialEstimator(tuple(list_names(prior_by)))
    elif settings:
        implied = BirnbaumEstimator(**settings)
    options = {"prior": None if choice == "fitted" else choice, "prior_by": prior_by, **settings}
    one_season_options = one_season_options or {}
    if method is None:
        uses_history = uses_history and not any(one_season_options.values())
        default = DefaultEstimator(uses_history, look_ahead)
        return EstimatorChoice(implied or default, input_paths)
    if isinstance(method, TalentEstimator):
        refuse_options("where `method` is an estimator", **options)
        estimator = method
    else:
        name = check_choice("method", method, ESTIMATORS)
        if implied and name != (choice.method if isinstance(choice, Prior) else implied.name):
            refuse_options(f"to the {name} method", **options)
        estimator = implied or ESTIMATORS[name]()
    if isinstance(estimator, MultiSeasonEstimator):
        refuse_options("to the multi-season method", **one_season_options)
    # A one-season estimator never looks ahead, so it meets `look_ahead=False` as it is.
    if isinstance(estimator, MultiSeasonEstimator | DefaultEstimator) and not look_ahead:
        estimator = replace(estimator, look_ahead=False)
    return EstimatorChoice(estimator, input_paths)


def choose_table_estimator(
    method: str | None, prior: PriorOption, prior_by: Names, population_min_trials: int | None
) -> EstimatorChoice:
    """Return the choice for `shrink_rates`, whose default is the adaptive method."""
    is_adaptive = method == AdaptiveEstimator.name
    choice = choose_estimator(
        None if is_adaptive else method,
        prior=prior,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
    )
    if choice.is_fitted and (is_adaptive or method is None):
        return choice._replace(estimator=AdaptiveEstimator(tuple(list_names(prior_by))))
    saved = choice.estimator.prior if isinstance(choice.estimator, SavedPriorEstimator) else None
    if is_adaptive and (saved is None or saved.method != method):
        refuse_options("to the adaptive method", prior=prior)
    return choice
