"""Which stats a set of lines supports, and why not."""

from functools import cache

import polars as pl

from truetalent.api.common.options import describe_seasons
from truetalent.errors import InsufficientDataError
from truetalent.lines import OPTIONAL_COUNTS
from truetalent.readers.lahman import BUILTIN_SOURCE
from truetalent.schema import COUNTS, Dataset
from truetalent.stats.columns import get_input_column, get_stat_inputs
from truetalent.stats.registry import COUNT_LABELS, STATS, Stat, get_stat


def get_base_stat(stat: Stat) -> Stat:
    """Return the stat that is estimated in order to estimate `stat`."""
    return stat if stat.base is None else STATS[stat.role][stat.base]


@cache
def list_required_counts(stat: Stat) -> tuple[str, ...]:
    """Return the counts without which `stat` is undefined."""
    names = get_stat_inputs(stat)
    if stat.kind == "nonlinear":
        # These stats' trials only weigh the lines, and the recorded events can stand in for them.
        names = tuple(name for name in names if name != "bf")
    return tuple(
        name for name in names if name in COUNTS[stat.role] and name not in OPTIONAL_COUNTS
    )


def has_reported_woba_only(lines: pl.DataFrame, stat: Stat) -> bool:
    """Return whether `stat` must come from the file's own wOBA column."""
    return (
        get_base_stat(stat).name == "woba"
        and "reported_woba" in lines.columns
        and lines["reported_woba"].count() > 0
        and any(lines[name].count() == 0 for name in list_required_counts(stat))
    )


def match_recorded(lines: pl.DataFrame, stat: Stat) -> pl.Expr:
    """Match the lines that record what `stat` needs."""
    if has_reported_woba_only(lines, stat):
        return pl.col("woba").is_not_null() | (pl.col("pa") == 0)
    names = [*list_required_counts(stat), *["fip_constant"] * (get_base_stat(stat).name == "fip")]
    return pl.all_horizontal(get_input_column(name).is_not_null() for name in names)


def is_supported(lines: pl.DataFrame, stat: Stat) -> bool:
    """Return whether any line has a value of `stat`."""
    return lines[stat.name].count() > 0


def list_supported_stats(lines: pl.DataFrame, role: str) -> list[Stat]:
    """Return the role's supported stats, most complete first."""
    return [stat for stat in STATS[role].values() if is_supported(lines, stat)]


def get_default_stat(lines: pl.DataFrame, role: str) -> Stat:
    """Return the most complete supported stat or, if there is none, the role's first."""
    return (list_supported_stats(lines, role) or [*STATS[role].values()])[0]


def _explain_unsupported(dataset: Dataset, lines: pl.DataFrame, stat: Stat) -> str:
    names = [*list_required_counts(stat), *["er"] * (get_base_stat(stat).name == "fip")]
    missing = [name for name in names if lines.select(get_input_column(name).count()).item() == 0]
    supported = ", ".join(stat.name for stat in list_supported_stats(lines, stat.role))
    advice = supported and f" Supported stats: {supported}."
    headers = ", ".join(COUNT_LABELS.get(name, name.upper()) for name in missing)
    if not missing:
        return f"No row of {dataset.source} has any trials of {stat.label}.{advice}"
    if dataset.source == BUILTIN_SOURCE:
        seasons = describe_seasons(lines["season"].unique().to_list())
        return (
            f"{stat.label} needs {headers}, which was not recorded for this "
            f"league in {seasons}.{advice}"
        )
    return (
        f"{stat.label} needs the column{'s' * (len(missing) > 1)} "
        f"{headers}, which {dataset.source} lacks. "
        f"If it has another name, map it with --column {missing[0]}=HEADER.{advice}"
    )


def resolve_stat(dataset: Dataset, lines: pl.DataFrame, role: str, name: str | None) -> Stat:
    """Return the stat called `name` or, without it, the most complete supported one."""
    stat = get_default_stat(lines, role) if name is None else get_stat(name, role)
    if not is_supported(lines, stat):
        raise InsufficientDataError(_explain_unsupported(dataset, lines, stat))
    return stat


def describe_definition(lines: pl.DataFrame, *stats: Stat) -> list[str]:
    """Return notes on the counts that the stats' definitions omit or estimate in these lines."""
    inputs = {name for stat in stats if is_supported(lines, stat) for name in get_stat_inputs(stat)}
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


def describe_unknown_roles(dataset: Dataset, lines: pl.DataFrame, role: str) -> list[str]:
    """Return a note if a league's batting lines give no way to tell its pitchers apart."""
    is_unknown = (
        role == "batting" and not dataset.has_table("pitching") and not lines["position"].count()
    )
    # Pitchers show as many lines with few plate appearances per game.
    if is_unknown and ((lines["g"] >= 20) & (lines["pa"] < lines["g"])).sum() >= 20:
        return [
            "Pitchers seem to be among these batters. "
            "Add the pitching table or a position column to exclude them."
        ]
    return []
