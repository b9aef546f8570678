"""Every name that `import truetalent` offers."""

from truetalent.api.compare_players import compare_players
from truetalent.api.compute_auction_values import compute_auction_values
from truetalent.api.compute_war import compute_war
from truetalent.api.download_data import download_data
from truetalent.api.estimate_replacement_level import estimate_replacement_level
from truetalent.api.estimate_spread import estimate_spread
from truetalent.api.estimate_talent import estimate_talent
from truetalent.api.estimate_team_talent import estimate_team_talent
from truetalent.api.get_player_summary import get_player_summary
from truetalent.api.load_player_seasons import load_player_seasons
from truetalent.api.load_stats import load_stats
from truetalent.api.project_season import project_season
from truetalent.api.run_backtest import run_backtest
from truetalent.api.shrink_rates import shrink_rates
from truetalent.api.simulate_season import simulate_season
from truetalent.api.write_report import write_report
from truetalent.data.dataset import Dataset
from truetalent.data.population import Population
from truetalent.errors import ConvergenceError, InputError, InsufficientDataError, TrueTalentError
from truetalent.inference.dirichlet import DirichletPrior, fit_dirichlet
from truetalent.inference.distributions import (
    DirichletPosterior,
    NormalRates,
    ScalarPosterior,
    draw_rates,
    draw_seasons,
)
from truetalent.inference.mixture import Mixture, fit_mixture
from truetalent.inference.models import EventModel, SampleModel
from truetalent.presentation.result import Result
from truetalent.providers.sources import load_dataset
from truetalent.roles import EVENT_NAMES
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import Stat, register_stat
from truetalent.talent.adaptive_estimator import AdaptiveEstimator
from truetalent.talent.estimators import (
    BetaBinomialEstimator,
    BirnbaumEstimator,
    DefaultEstimator,
    DirichletEstimator,
    MultiSeasonEstimator,
    MultivariateEstimator,
    register_estimator,
)
from truetalent.talent.fit import TalentEstimator, TalentFit
from truetalent.talent.observations import Observations
from truetalent.talent.outcomes import DAUB_PRIOR
from truetalent.talent.posterior import Posterior
from truetalent.talent.prior import Prior
from truetalent.talent.prior_files import read_prior, write_prior

__all__ = [
    "DAUB_PRIOR",
    "EVENT_NAMES",
    "AdaptiveEstimator",
    "BetaBinomialEstimator",
    "BirnbaumEstimator",
    "ConvergenceError",
    "Dataset",
    "DefaultEstimator",
    "DirichletEstimator",
    "DirichletPosterior",
    "DirichletPrior",
    "EventModel",
    "InputError",
    "InsufficientDataError",
    "Mixture",
    "MultiSeasonEstimator",
    "MultivariateEstimator",
    "NormalRates",
    "Observations",
    "PlayerSeasons",
    "Population",
    "Posterior",
    "Prior",
    "Result",
    "SampleModel",
    "ScalarPosterior",
    "Stat",
    "TalentEstimator",
    "TalentFit",
    "TrueTalentError",
    "compare_players",
    "compute_auction_values",
    "compute_war",
    "download_data",
    "draw_rates",
    "draw_seasons",
    "estimate_replacement_level",
    "estimate_spread",
    "estimate_talent",
    "estimate_team_talent",
    "fit_dirichlet",
    "fit_mixture",
    "get_player_summary",
    "load_dataset",
    "load_player_seasons",
    "load_stats",
    "project_season",
    "read_prior",
    "register_estimator",
    "register_stat",
    "run_backtest",
    "shrink_rates",
    "simulate_season",
    "write_prior",
    "write_report",
]
