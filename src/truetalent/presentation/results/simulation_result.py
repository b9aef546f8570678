"""The result of `simulate`."""

from functools import partial

import numpy as np

from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.style import StatStyle
from truetalent.presentation.charts.talent_charts import draw_simulation
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import STAT_COLUMN, add_stat_labels
from truetalent.presentation.text_table import Column
from truetalent.talent.posterior import Posterior
from truetalent.talent.prior import Prior
from truetalent.talent.simulation import SUMMARY_COLUMNS, Simulation


def present_simulation(simulation: Simulation, subject: str, interval: float) -> Result:
    """Return the simulated seasons of `subject`."""
    estimate, rows = simulation.estimate, simulation.summarize(interval)
    stat, prior = estimate.stat, estimate.prior
    values = {name: simulation.evaluate(name, simulation.simulated) for name in simulation.names}
    # One player's proportion takes only the values that his trials allow.
    is_discrete = stat.kind == "proportion" and estimate.lines.height == 1
    trial_count = np.mean(stat.count_trials(simulation.simulated.get)) if is_discrete else 0
    title = join_title(f"Simulated seasons of {subject}", describe_seasons([estimate.season]))
    basis = f"{len(values[stat.name]):,} draws, {prior.method} method"
    return Result(
        frame=rows,
        display_frame=add_stat_labels(rows, stat.role),
        title=f"{title} ({describe_interval(interval)}, {basis})",
        columns=(
            STAT_COLUMN,
            *(Column(name, name.capitalize(), "row") for name in SUMMARY_COLUMNS),
        ),
        chart=partial(
            draw_simulation,
            simulated=values[stat.name].ravel(),
            actual=simulation.evaluate(stat.name, simulation.actual),
            spacing=1 / trial_count if trial_count else 0,
            stat=StatStyle.from_stat(stat),
            title=title,
            subtitle=f"{basis}. Each draws true talent, then a season's luck.",
        ),
        notes=tuple(Posterior((estimate,)).list_notes()),
        method=prior.method,
        population=prior.population,
        prior=prior if isinstance(prior, Prior) else None,
        fits=values,
        default_top=rows.height,
    )
