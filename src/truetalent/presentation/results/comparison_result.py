"""The result of `compare`."""

from collections.abc import Sequence
from functools import partial

from truetalent.options import describe_interval, describe_seasons, join_title
from truetalent.presentation.charts.talent_charts import draw_posteriors
from truetalent.presentation.display_names import build_display_name
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import add_stat_labels
from truetalent.presentation.text_table import Column
from truetalent.talent.comparison import compare_estimates
from truetalent.talent.posterior import Posterior

_ACROSS_SEASONS = (
    "Each estimate is in its own season's run environment; wRC+ and FIP- are relative to it."
)


def present_comparison(sides: Sequence[Posterior], interval: float, park_adjust: bool) -> Result:
    """Return the first player's talent minus the second's."""
    estimates = [side.estimates[0] for side in sides]
    role, both = estimates[0].stat.role, Posterior(sides[0].estimates + sides[1].estimates)
    first, second = (side.summarize_stats(interval, park_adjust=park_adjust) for side in sides)
    rows = compare_estimates(first, second, role, interval)
    labels = [
        f"{e.lines.select(build_display_name()).item()} {describe_seasons([e.season])}".strip()
        for e in estimates
    ]
    title = join_title(f"{labels[0]} against {labels[1]}", "park-adjusted" if park_adjust else "")
    display, names = (
        add_stat_labels(rows, role),
        ("first", "second", "difference", "lower", "upper"),
    )
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({describe_interval(interval)}, {both.method} method)",
        columns=(
            Column("label", "Talent"),
            *(Column(name, name.capitalize(), "row") for name in names),
            Column("probability_better", "P(first better)", "chance"),
        ),
        chart=partial(draw_posteriors, rows=display, labels=labels, title=title),
        notes=(
            "" if estimates[0].season == estimates[1].season else _ACROSS_SEASONS,
            *both.list_notes(),
        ),
        method=both.method,
        population="; ".join(dict.fromkeys(side.population for side in sides)),
    )
