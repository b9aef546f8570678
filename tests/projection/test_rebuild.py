import numpy as np
import pytest
from careers import build_dataset, simulate_careers, truncate_seasons

from truetalent.data.lines import MAIN_GROUP
from truetalent.projection.rebuild import fit_parameter_set
from truetalent.providers.lahman import load_builtin_dataset
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import load_parameters
from truetalent.talent.multi_season.stages import STAGES
from truetalent.talent.multi_season.training import build_objective, fit_parameters


@pytest.fixture(scope="module")
def objective():
    dataset = build_dataset(batting=simulate_careers(0, spread=0.3)[0])
    panel = build_panel(dataset, "batting", MAIN_GROUP, 2019, 2024)
    careers = arrange_careers(panel, range(2019, 2025), panel.league.is_in_role)
    return build_objective(panel, build_design(panel, careers))


def test_gradient_equals_finite_differences(objective):
    generator = np.random.default_rng(0)
    start, direction = (
        {name: generator.normal(0, 0.02, mode.shape) for name, mode in objective.prior_mode.items()}
        for _ in range(2)
    )

    def evaluate(step):
        modes = objective.prior_mode.items()
        return objective.evaluate({k: mode + start[k] + step * direction[k] for k, mode in modes})

    slope = sum((gradient * direction[name]).sum() for name, gradient in evaluate(0)[1].items())
    assert slope == pytest.approx((evaluate(1e-5)[0] - evaluate(-1e-5)[0]) / 2e-5, rel=1e-5)


def test_fit_recovers_the_simulated_persistence(objective):
    index = STAGES["batting"].index("so")
    assert fit_parameters(objective)["transition"][index, index] == pytest.approx(0.975, abs=0.025)


def test_shipped_set_is_rebuilt_from_data_that_ends_at_its_label():
    dataset = truncate_seasons(load_builtin_dataset(), 1900)
    rebuilt = fit_parameter_set(dataset, "pitching", 1900)
    shipped = load_parameters("pitching", 1900)
    blocks = ("debut", "context", "usage", "drift", "transition", "trend", "selection")
    for name in (name for name in shipped if name.partition("/")[0] in blocks):
        assert rebuilt[name] == pytest.approx(shipped[name], abs=0.02), name
