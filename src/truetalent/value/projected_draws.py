"""One player's possible seasons around his projection, and their differences from another's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.data.dataset import Dataset
from truetalent.errors import InsufficientDataError
from truetalent.options import split_names
from truetalent.projection.projected_lines import Projection
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.stats.columns import add_stats
from truetalent.stats.registry import STATS, Stat, get_stat
from truetalent.stats.support import StatOption
from truetalent.value.auction.league_rules import UNFAVOURABLE_COUNTS
from truetalent.value.projected_rows import UNMODELLED_SCALE
from truetalent.value.war.projected_war import add_projected_war

DEFAULT_DRAW_COUNT = 10_000
_SHOWN_NAMES = {
    "batting": "woba war pa hr r rbi sb avg obp slg ops wrc_plus h bb so".split(),
    "pitching": "fip war outs w sv so era whip k_pct bb_pct h hr bb".split(),
}


def split_line_names(stat: StatOption) -> list[str]:
    """Return the names in `stat`, which may be counts."""
    items = [stat] if isinstance(stat, str | Stat) else stat or []
    return split_names([item.name if isinstance(item, Stat) else item for item in items])


def resolve_line_name(text: str, role: str) -> str:
    """Return the count, WAR or stat that `text` names. "hr" is the count, not the rate."""
    name = {"ip": "outs", "2b": "doubles", "3b": "triples"}.get(text.lower(), text.lower())
    return name if name in (*COUNTS[role], "war") else get_stat(text, role).name


@dataclass(frozen=True)
class PlayerDraws:
    """A player's `projection`, its `expected` line, and `draws` with every count, stat and WAR."""

    projection: Projection
    expected: pl.DataFrame
    draws: pl.DataFrame

    def get_values(self, name: str) -> FloatArray:
        """Return the drawn values of `name`, NaN where a season does not define it."""
        return self.draws[name].cast(pl.Float64).to_numpy()

    def list_names(self, stat: StatOption) -> list[str]:
        """Return the counts and stats that `stat` names or, without it, the usual ones."""
        role = self.projection.role
        if not stat:
            return [name for name in _SHOWN_NAMES[role] if self.expected[name].count()]
        names = [resolve_line_name(text, role) for text in split_line_names(stat)]
        for name in (name for name in names if not self.expected[name].count()):
            raise InsufficientDataError(f"The projection has no {name}. Check `stat`.")
        return list(dict.fromkeys(names))


def draw_player(
    dataset: Dataset, projection: Projection, draw_count: int, generator: np.random.Generator
) -> PlayerDraws:
    """Draw the seasons of the one player in `projection`."""
    role, line = projection.role, projection.lines
    counts = pl.DataFrame(
        {n: v[:, 0] for n, v in projection.draw_lines(draw_count, generator).items()}
    )
    time = pl.col(PLAYING_TIME[role])
    draws = line.drop(COUNTS[role]).join(counts.fill_nan(None), how="cross", maintain_order="right")
    lines = pl.concat([line, add_stats(draws, role).select(line.columns)], how="vertical_relaxed")
    lines = add_projected_war(dataset, role, lines)
    mean = time * (pl.col("war") / time).first()
    war = pl.when(time > 0).then(mean + UNMODELLED_SCALE[role] * (pl.col("war") - mean))
    lines = lines.with_columns(war=war.otherwise(0 * pl.first("war")))
    return PlayerDraws(projection, lines.head(1), lines.slice(1))


def _compute_quantiles(values: FloatArray, interval: float) -> Sequence[float]:
    """Return the median and the central interval of the defined `values`."""
    values, probabilities = values[~np.isnan(values)], [0.5, 0.5 - interval / 2, 0.5 + interval / 2]
    return np.quantile(values, probabilities).tolist() if len(values) else [np.nan] * 3


def summarize_draws(
    player: PlayerDraws, names: Sequence[str], observed: pl.DataFrame, interval: float
) -> pl.DataFrame:
    """Return each name's `observed` value so far, projected `mean`, `median` and interval."""
    rows = [
        (
            name,
            observed[name][0] if name in observed and observed.height else None,
            player.expected[name][0],
            *_compute_quantiles(player.get_values(name), interval),
        )
        for name in names
    ]
    numbers = dict.fromkeys(("observed", "mean", "median", "lower", "upper"), pl.Float64)
    return pl.DataFrame(rows, {"stat": pl.String, **numbers}, orient="row").fill_nan(None)


def get_quality_sign(role: str, name: str) -> int:
    """Return 1 if a higher value of the count or stat `name` is better, else -1."""
    stat = STATS[role].get(name)
    return 1 if (stat.higher_is_better if stat else name not in UNFAVOURABLE_COUNTS[role]) else -1


def compare_draws(
    first: PlayerDraws, second: PlayerDraws, names: Sequence[str], interval: float
) -> pl.DataFrame:
    """Return the projected differences, and the share of drawn seasons that `first` wins."""
    rows = []
    for name in names:
        values = [pl.Series(side.get_values(name), nan_to_null=True) for side in (first, second)]
        means = [side.expected[name][0] for side in (first, second)]
        differences = values[0] - values[1]
        _, lower, upper = _compute_quantiles(differences.to_numpy(), interval)
        # A tie counts half.
        wins = 0.5 + 0.5 * get_quality_sign(first.projection.role, name) * differences.sign()
        rows.append(
            {
                "stat": name,
                "difference": means[0] - means[1],
                "lower": lower,
                "upper": upper,
                "probability_better": wins.mean(),
                "first": means[0],
                "first_sd": values[0].std(),
                "second": means[1],
                "second_sd": values[1].std(),
            }
        )
    return pl.DataFrame(rows).fill_nan(None)
