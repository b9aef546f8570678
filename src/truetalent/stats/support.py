"""Which stats a set of lines supports, and why not."""

from collections.abc import Sequence

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.errors import InsufficientDataError
from truetalent.options import describe_seasons, pluralize, split_names
from truetalent.roles import COUNTS, OPTIONAL_COUNTS, get_count_label
from truetalent.stats.columns import get_input_column
from truetalent.stats.registry import (
    CONSTANTS,
    DEFAULT_STAT_NAMES,
    PROFILE_STAT_NAMES,
    STATS,
    Stat,
    get_stat,
    resolve_stat_name,
)

type StatOption = str | Stat | Sequence[str | Stat] | None


def list_required_counts(stat: Stat) -> list[str]:
    """Return the counts without which `stat` is undefined."""
    # A nonlinear stat's trials only weigh the lines, and the recorded events can stand in for them.
    optional = (*OPTIONAL_COUNTS, "bf") if stat.kind == "nonlinear" else OPTIONAL_COUNTS
    return [name for name in stat.inputs if name in COUNTS[stat.role] and name not in optional]


def has_reported_woba_only(lines: pl.DataFrame, stat: Stat) -> bool:
    """Return whether `stat` must come from the file's own wOBA column."""
    return (
        stat.base_stat.name == "woba"
        and lines["reported_woba"].count() > 0
        and any(lines[name].count() == 0 for name in list_required_counts(stat))
    )


def match_recorded(lines: pl.DataFrame, stat: Stat) -> pl.Expr:
    """Match the lines that record what `stat` needs."""
    if has_reported_woba_only(lines, stat):
        return pl.col("woba").is_not_null() | (pl.col("pa") == 0)
    names = [*list_required_counts(stat), *(n for n in stat.inputs if n in CONSTANTS[stat.role])]
    return pl.all_horizontal(get_input_column(name).is_not_null() for name in names)


def is_supported(lines: pl.DataFrame, stat: Stat) -> bool:
    """Return whether any line has a value of `stat`."""
    return lines[stat.name].count() > 0


def list_supported_stats(lines: pl.DataFrame, role: str) -> list[Stat]:
    """Return the role's supported stats, most complete first."""
    stats = (STATS[role][name] for name in dict.fromkeys((*DEFAULT_STAT_NAMES[role], *STATS[role])))
    return [stat for stat in stats if is_supported(lines, stat)]


def add_profile_stats(lines: pl.DataFrame, stats: Sequence[Stat]) -> list[Stat]:
    """Return `stats`, then the other supported ones that describe a player."""
    profile = (STATS[stats[0].role][name] for name in PROFILE_STAT_NAMES[stats[0].role])
    return list(dict.fromkeys((*stats, *(stat for stat in profile if is_supported(lines, stat)))))


def _explain_unsupported(dataset: Dataset, lines: pl.DataFrame, stat: Stat) -> str:
    names = list_required_counts(stat) + (["er"] if "fip_constant" in stat.inputs else [])
    missing = [name for name in names if lines.select(get_input_column(name).count()).item() == 0]
    supported = ", ".join(stat.name for stat in list_supported_stats(lines, stat.role))
    advice = supported and f" Supported stats: {supported}."
    headers = ", ".join(get_count_label(name) for name in missing)
    if not missing:
        return f"No row of {dataset.source} has any trials of {stat.label}.{advice}"
    if dataset.is_builtin:
        seasons = describe_seasons(lines["season"].unique().to_list())
        return (
            f"{stat.label} needs {headers}, which was not recorded for this "
            f"league in {seasons}.{advice}"
        )
    return (
        f"{stat.label} needs the {pluralize('column', len(missing))} "
        f"{headers}, which {dataset.source} lacks. "
        f'If it has another name, map it with `column="{missing[0]}=HEADER"`.{advice}'
    )


def list_stat_names(stat: StatOption) -> list[str]:
    """Return the distinct registry names of one stat or several, which commas may separate."""
    items = [stat] if isinstance(stat, str | Stat) else list(stat or ())
    names = split_names([item.name if isinstance(item, Stat) else item for item in items])
    return list(dict.fromkeys(map(resolve_stat_name, names)))


def get_default_stat(lines: pl.DataFrame, role: str) -> Stat:
    """Return the most complete supported stat or, if there is none, the role's usual one."""
    return (list_supported_stats(lines, role) or [STATS[role][DEFAULT_STAT_NAMES[role][0]]])[0]


def resolve_stats(dataset: Dataset, lines: pl.DataFrame, role: str, stat: StatOption) -> list[Stat]:
    """Return the stats that `stat` names or, without it, the most complete supported one."""
    stats = [get_stat(name, role) for name in list_stat_names(stat)]
    for definition in (stats := stats or [get_default_stat(lines, role)]):
        if not is_supported(lines, definition):
            raise InsufficientDataError(_explain_unsupported(dataset, lines, definition))
    return stats


def describe_definition(lines: pl.DataFrame, *stats: Stat) -> list[str]:
    """Return notes on the counts that the stats' definitions omit or estimate in these lines."""
    inputs = {name for stat in stats if is_supported(lines, stat) for name in stat.inputs}
    notes = []
    if any(has_reported_woba_only(lines, stat) for stat in stats):
        notes.append("wOBA is the file's own, per plate appearance, since its counts are absent.")
    elif omitted := [n for n in OPTIONAL_COUNTS if n in inputs and lines[n].has_nulls()]:
        scope = (
            "where unrecorded" if any(lines[name].count() for name in omitted) else "(unrecorded)"
        )
        subject = stats[0].label if len(stats) == 1 else "the stats"
        notes.append(f"The definition of {subject} omits {', '.join(omitted).upper()} {scope}.")
    if "bf" in inputs and lines["bf"].has_nulls():
        notes.append("Unrecorded batters faced are estimated as outs + H + BB + HBP.")
    return notes
