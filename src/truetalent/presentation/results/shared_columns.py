"""Columns and labels that several results have."""

from collections.abc import Collection

import polars as pl

from truetalent.presentation.display_names import build_display_name
from truetalent.presentation.text_table import Column
from truetalent.roles import COUNTS, get_count_label
from truetalent.stats.registry import STATS, Stat
from truetalent.talent.posterior import ESTIMATE_COLUMNS

PLAYER_COLUMN, TEAM_COLUMN = Column("name", "Player"), Column("team", "Team", is_optional=True)
STAT_COLUMN = Column("label", "Stat")


def build_season_column(seasons: Collection[int | None]) -> Column:
    """Return the season's column, which is shown where there are several."""
    return Column("season", "Year", "integer", is_shown=len(seasons) > 1)


def build_count_column(name: str, *, is_optional: bool = False) -> Column:
    """Return a count's column. Outs are shown as innings."""
    return Column(
        name, get_count_label(name), "innings" if name == "outs" else "integer", is_optional
    )


def build_rate_column(stat: Stat, *, is_optional: bool = False) -> Column:
    """Return a stat's column."""
    return Column(stat.name, stat.label, stat.notation, is_optional)


def build_estimate_columns(
    notation: str, observed: str = "Observed", estimate: str = "Talent"
) -> list[Column]:
    """Return the observed value, the estimate and its bounds."""
    labels = (observed, estimate, "Lower", "Upper")
    return [Column(*pair, notation) for pair in zip(ESTIMATE_COLUMNS, labels, strict=True)]


# The columns of a table with one row per stat; see `add_stat_labels`.
LUCK_COLUMNS = (*build_estimate_columns("row"), Column("luck", "Luck", "row"))


def add_stat_labels(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add the `label` and `_notation` of each row's `stat`, which may also be a count."""
    styles = {name: (get_count_label(name), "integer") for name in COUNTS[role]}
    styles |= {stat.name: (stat.label, stat.notation) for stat in STATS[role].values()}
    return rows.with_columns(
        pl.col("stat").replace({name: style[index] for name, style in styles.items()}).alias(column)
        for index, column in enumerate(("label", "_notation"))
    )


def build_row_label(seasons: Collection[int | None]) -> pl.Expr:
    """Return a chart's `label`: the name, with the season where there are several."""
    name = build_display_name()
    return (pl.format("{} {}", name, "season") if len(seasons) > 1 else name).alias("label")
