"""The results of `simulate` and `compare` for a season that is yet to be played."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.options import describe_interval
from truetalent.presentation.charts.draw_charts import draw_histograms
from truetalent.presentation.result import Result
from truetalent.presentation.results.projection_result import describe_basis
from truetalent.presentation.results.shared_columns import STAT_COLUMN, add_stat_labels
from truetalent.presentation.text_table import Column, format_value
from truetalent.roles import get_count_label
from truetalent.value.projected_draws import PlayerDraws, compare_draws, summarize_draws

# Count -> the spacing of its round numbers.
_MILESTONE_STEPS = {
    "batting": {"hr": 10, "rbi": 25, "sb": 10},
    "pitching": {"w": 5, "sv": 10, "so": 50},
}
_MILESTONE_COUNT, _MILESTONE_PROBABILITIES = 4, (0.002, 0.98)
_PANEL_LIMIT = 9


def _label_rows(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Label WAR too, and show outs as innings."""
    is_war, is_outs = pl.col("stat") == "war", pl.col("stat") == "outs"
    numbers = pl.col(pl.Float64).exclude("probability_better")
    return add_stat_labels(rows, role).with_columns(
        numbers / pl.when(is_outs).then(3).otherwise(1),
        label=pl.col("label").replace("war", "WAR"),
        _notation=pl.when(is_war).then(pl.lit("tenths")).otherwise("_notation"),
    )


def _list_panels(
    rows: pl.DataFrame, players: Sequence[PlayerDraws]
) -> list[tuple[str, str, list[np.ndarray]]]:
    return [
        (
            label,
            notation,
            [side.get_values(name) / (3 if name == "outs" else 1) for side in players],
        )
        for name, label, notation in rows.head(_PANEL_LIMIT)["stat", "label", "_notation"].rows()
    ]


def _describe_milestones(player: PlayerDraws, observed: pl.DataFrame) -> Iterator[str]:
    for name, step in _MILESTONE_STEPS[player.projection.role].items():
        so_far = observed[name][0] if observed.height else 0
        if so_far is None or not player.expected[name].count():
            continue
        totals = so_far + player.get_values(name)
        probabilities = {n: (totals >= n).mean() for n in range(step, int(totals.max()) + 1, step)}
        lowest, highest = _MILESTONE_PROBABILITIES
        parts = [
            f"{total}: {format_value(probability, 'chance')}"
            for total, probability in probabilities.items()
            if lowest <= probability <= highest
        ]
        if parts:
            label = f"Chance of a full-season {get_count_label(name)} total of at least"
            yield f"{label} {'; '.join(parts[-_MILESTONE_COUNT:])}."


def _describe_draws(dataset: Dataset, players: Sequence[PlayerDraws]) -> Iterator[str]:
    projections = [player.projection for player in players]
    is_fixed = all(projection.is_time_fixed.all() for projection in projections)
    yield f"Each draw varies talent{' and' if is_fixed else ', playing time and'} luck."
    yield from describe_basis(dataset, projections)


def _describe_period(dataset: Dataset, player: PlayerDraws) -> str:
    season = player.projection.season
    return f"the rest of {season}" if season == dataset.season_in_progress else str(season)


def present_projected_simulation(
    dataset: Dataset,
    player: PlayerDraws,
    names: Sequence[str],
    observed: pl.DataFrame,
    interval: float,
) -> Result:
    """Tabulate `names` and the usual stats, and chart `names`. `observed` is his line so far."""
    chart_count, names = len(names), list(dict.fromkeys((*names, *player.list_names(None))))
    rows, method = (
        summarize_draws(player, names, observed, interval),
        player.projection.forecast.method,
    )
    display, name = _label_rows(rows, player.projection.role), player.expected["name"][0]
    title = f"Simulated seasons of {name}, {_describe_period(dataset, player)}"
    basis = f"{player.draws.height:,} draws, {method} projection"
    labels = {"observed": "So far", "mean": "Projected", "median": "Median"}
    labels |= {"lower": "Lower", "upper": "Upper"}
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({describe_interval(interval)}, {basis})",
        columns=(STAT_COLUMN, *(Column(*pair, "row") for pair in labels.items())),
        chart=partial(
            draw_histograms,
            panels=_list_panels(display.head(chart_count), [player]),
            labels=[name],
            title=title,
            subtitle=f"{basis}.",
        ),
        notes=(*_describe_milestones(player, observed), *_describe_draws(dataset, [player])),
        method=method,
        population="players of the three seasons before",
        fits={n: player.get_values(n)[:, None] for n in names},
        default_top=rows.height,
    )


def present_projected_comparison(
    dataset: Dataset, players: Sequence[PlayerDraws], names: Sequence[str], interval: float
) -> Result:
    """Return the first player's projected season minus the second's."""
    rows, method = (
        compare_draws(players[0], players[1], names, interval),
        players[0].projection.forecast.method,
    )
    display = _label_rows(rows, players[0].projection.role)
    labels = [player.expected["name"][0] for player in players]
    title = f"{labels[0]} against {labels[1]}, {_describe_period(dataset, players[0])}"
    shown = ("first", "second", "difference", "lower", "upper")
    return Result(
        frame=rows,
        display_frame=display,
        title=f"{title} ({describe_interval(interval)}, {method} projection)",
        columns=(
            Column("label", "Projected"),
            *(Column(name, name.capitalize(), "row") for name in shown),
            Column("probability_better", "P(first better)", "chance"),
        ),
        chart=partial(
            draw_histograms,
            panels=_list_panels(display, players),
            labels=labels,
            title=title,
            subtitle=f"{players[0].draws.height:,} simulated seasons of each.",
        ),
        notes=(
            "The probability is that of the better result in the season, not of more talent.",
            *_describe_draws(dataset, players),
        ),
        method=method,
        population="players of the three seasons before",
        default_top=rows.height,
    )
