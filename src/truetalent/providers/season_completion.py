"""A dataset's last season with what its columns imply, and its imputed counterpart."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import add_role_flags
from truetalent.data.population import Population
from truetalent.data.schema import conform_table
from truetalent.providers.prior_rates import RecentHistory
from truetalent.providers.unrecorded_counts import CompletedRows, complete_rows
from truetalent.roles import COUNTS, PLAY_COUNTS, ROLES, get_count_label
from truetalent.stats.player_seasons import build_player_seasons

_PRIOR_SEASON_COUNT = 4
_PA_PARTS = ("ab", "bb", "hbp", "sh", "sf")
_SUMMED_PA_NOTE = r"Derived from other columns: (.*; )?PA = "


def _complete_role(dataset: Dataset, role: str, season: int) -> CompletedRows | None:
    rows = dataset.get_table(role).filter(season=season)
    seasons = [year for year in dataset.list_seasons(role) if year and year < season]
    last = dataset.get_table(role).filter(pl.col("season").is_in(seasons[-1:]))
    names = {*COUNTS[role]} - {*PLAY_COUNTS}
    if not any(rows[n].has_nulls() and 2 * last[n].count() > last.height for n in names):
        return None
    if role == "batting" and any(re.match(_SUMMED_PA_NOTE, note) for note in dataset.notes):
        # The reader's sum omits the parts that are unrecorded.
        is_sum = pl.col("pa") == pl.sum_horizontal(_PA_PARTS)
        lacks_part = pl.any_horizontal(pl.col(_PA_PARTS).is_null())
        rows = rows.with_columns(pa=pl.when(~(is_sum & lacks_part)).then("pa"))
    population = Population(role, tuple(seasons[-_PRIOR_SEASON_COUNT:]))
    lines = build_player_seasons(dataset, population).filter(pl.col("is_default_league")).frame
    return complete_rows(RecentHistory(lines, add_role_flags(dataset, rows, role)), role)


def _describe_completion(given: pl.DataFrame, completed: CompletedRows, role: str) -> str:
    def list_added(before: pl.DataFrame, after: pl.DataFrame) -> str:
        names = (name for name in COUNTS[role] if after[name].count() > before[name].count())
        return ", ".join(map(get_count_label, names))

    derived = list_added(given, completed.recorded)
    missing = list_added(completed.recorded, completed.imputed)
    sentences = {
        f"The update's {role} rates imply {derived}.": derived,
        f"The update's {role} lines lack {missing}; estimates rely on the other columns and on "
        "each player's history.": missing,
    }
    return " ".join(filter(sentences.get, sentences))


def _keep_pitchers(
    imputed: pl.DataFrame, recorded: pl.DataFrame, batting: pl.DataFrame
) -> pl.DataFrame:
    """Raise a pitcher's imputed games to over half his games at bat, which keeps him a pitcher."""
    games = batting.group_by("player_id").agg(pl.sum("g"))
    batted = pl.col("player_id").replace_strict(
        games["player_id"], games["g"], default=0, return_dtype=pl.Int64
    )
    is_raised = recorded["g"].is_null() & imputed["position"].fill_null("P").eq("P")
    minimum = pl.when(is_raised).then(batted // (2 * pl.len().over("player_id")) + 1)
    return imputed.with_columns(g=pl.max_horizontal("g", minimum))


def _load_table(dataset: Dataset, table_name: str, season: int, rows: pl.DataFrame) -> pl.DataFrame:
    others = dataset.get_table(table_name).filter(pl.col("season").ne_missing(season))
    return pl.concat([others, rows], how="diagonal_relaxed")


def _replace_rows(dataset: Dataset, season: int, tables: Mapping[str, pl.DataFrame]) -> Dataset:
    loaders = {name: partial(dataset.get_table, name) for name in dataset.loaders}
    for name, rows in tables.items():
        loaders[name] = partial(_load_table, dataset, name, season, rows)
    return replace(dataset, loaders=loaders)


def complete_season(dataset: Dataset, season: int) -> Dataset:
    """Add the counts that the rates of the last `season` determine, and impute the others.

    Only `Dataset.get_imputed` shows the imputed counts.
    """
    recorded, imputed, imputations, notes = {}, {}, {}, list(dataset.notes)
    for role in ROLES:
        if completed := _complete_role(dataset, role, season):
            recorded[role], imputed[role], imputations[role] = completed
            given = dataset.get_table(role).filter(season=season)
            notes.append(_describe_completion(given, completed, role))
    if "pitching" in imputed:
        batting = imputed.get("batting", dataset.get_table("batting").filter(season=season))
        imputed["pitching"] = _keep_pitchers(imputed["pitching"], recorded["pitching"], batting)
    teams = dataset.get_table("teams")
    if teams.height and season not in teams["season"]:
        # The teams keep their parks.
        carried = teams.filter(season=season - 1).select(pl.col(pl.String), season=season)
        imputed["teams"] = conform_table(carried, "teams")
    noted = replace(dataset, notes=tuple(filter(None, notes)))
    return _replace_rows(noted, season, recorded).set_imputed(
        replace(_replace_rows(noted, season, imputed), imputations=imputations)
    )
