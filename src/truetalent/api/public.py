"""Every name that `import truetalent` offers."""

from truetalent.api.backtest import run_backtest
from truetalent.api.common.prior_files import read_prior, write_prior
from truetalent.api.common.result import Result
from truetalent.api.compare import compare_players
from truetalent.api.player import get_player_summary
from truetalent.api.project import project_season
from truetalent.api.replacement import estimate_replacement_level
from truetalent.api.report import write_report
from truetalent.api.shrink import shrink_rates
from truetalent.api.simulate import simulate_season
from truetalent.api.spread import estimate_spread
from truetalent.api.stats import load_stats
from truetalent.api.talent import estimate_talent
from truetalent.api.teams import estimate_team_talent
from truetalent.api.war import compute_war
from truetalent.errors import ConvergenceError, InputError, InsufficientDataError, TrueTalentError
from truetalent.readers.sources import load_dataset
from truetalent.talent.dirichlet import DAUB_PRIOR, DirichletPrior, fit_dirichlet
from truetalent.talent.posterior import DirichletPosterior
from truetalent.talent.prior import Prior
from truetalent.talent.simulation import draw_rates, draw_seasons
from truetalent.value.mixture import Mixture, fit_mixture

__all__ = [
    "DAUB_PRIOR",
    "ConvergenceError",
    "DirichletPosterior",
    "DirichletPrior",
    "InputError",
    "InsufficientDataError",
    "Mixture",
    "Prior",
    "Result",
    "TrueTalentError",
    "compare_players",
    "compute_war",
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
    "load_stats",
    "project_season",
    "read_prior",
    "run_backtest",
    "shrink_rates",
    "simulate_season",
    "write_prior",
    "write_report",
]
