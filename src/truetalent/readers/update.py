"""A season in progress, matched to the players of a history."""

from dataclasses import replace
from functools import partial

import polars as pl

from truetalent.errors import InputError
from truetalent.readers.lookup import list_players, normalize_name
from truetalent.readers.sources import ColumnMap, Data, load_dataset
from truetalent.schema import COUNTS, SCHEMAS, Dataset

# A namesake who last played longer ago than this is another person.
_MAXIMUM_ABSENCE = 6
# Sites compute age on different dates.
_AGE_TOLERANCE = 1
_LISTED_NAME_COUNT = 40


def _list_team_codes(history: Dataset, rows: pl.DataFrame, season: int) -> pl.Expr:
    """Return the update's `team` as the history's code, where a code or name identifies it."""
    teams = history.get_table("teams").filter(pl.col("season") == season - 1)
    codes = {}
    for label in rows["team"].drop_nulls().unique():
        matches = teams.filter(
            (pl.col("bbref_team") == label.upper())
            | (pl.col("team") == label.upper())
            | pl.col("name").str.to_lowercase().str.ends_with(label.lower())
        )
        codes[label] = matches["team"][0] if matches.height == 1 else label
    return pl.col("team").replace(codes)


def _describe_history(history: Dataset, role: str, season: int) -> pl.DataFrame:
    """Return the recent players, with their age in `season`, last team and main role."""
    recent = pl.concat(
        history.get_table(name)
        .filter(pl.col("season").is_between(season - _MAXIMUM_ABSENCE, season - 1))
        .select(
            "player_id",
            "season",
            "team",
            "league",
            "age",
            is_pitching=pl.lit(name == "pitching"),
            time=pl.col("outs" if name == "pitching" else "pa"),
        )
        for name in COUNTS
    )
    is_pitcher = (pl.col("time") * pl.col("is_pitching")).sum() * 2 > pl.col("time").sum()
    return (
        recent.sort("season", maintain_order=True)
        .group_by("player_id")
        .agg(
            last_team=pl.col("team").last(),
            known_age=(pl.col("age") + season - pl.col("season")).max(),
            has_role=is_pitcher == (role == "pitching"),
        )
        .join(
            list_players(history).select("player_id", "name", "bbref_id", "retro_id"),
            on="player_id",
        )
        .join(
            history.get_table("people").select("player_id", "birth_year"),
            on="player_id",
            how="left",
        )
        .select(
            "last_team",
            "has_role",
            "bbref_id",
            "retro_id",
            match="player_id",
            known_key=normalize_name(pl.col("name")),
            known_age=pl.coalesce("known_age", season - pl.col("birth_year")),
        )
    )


def _match_players(players: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Return the candidates (`player_id`, `match`) that survive identifier, name, age and team."""
    # A file's own identifier may be of any kind, so it counts only if the names agree.
    has_same_name = pl.col("known_key") == pl.col("key")
    is_lahman_like = pl.col("player_id").str.contains(r"^[a-z.'-]{3,}[0-9]{2}$")
    by_identifier = pl.concat(
        players.join(known, left_on=left, right_on=right, coalesce=False)
        .filter(condition)
        .select("player_id", "match")
        for left, right, condition in (
            ("bbref_id", "bbref_id", pl.lit(True)),
            ("retro_id", "retro_id", pl.lit(True)),
            ("player_id", "match", has_same_name | (is_lahman_like & pl.col("bbref_id").is_null())),
        )
    ).unique("player_id", keep="first", maintain_order=True)
    candidates = (
        # An identifier of a known kind that the history lacks belongs to a newcomer.
        players.join(by_identifier, on="player_id", how="anti")
        .filter(pl.col("bbref_id").is_null() | pl.lit(known["bbref_id"].count() == 0))
        .join(
            known.join(by_identifier, on="match", how="anti"), left_on="key", right_on="known_key"
        )
        .filter(((pl.col("age") - pl.col("known_age")).abs() <= _AGE_TOLERANCE).fill_null(True))
    )
    preferences = (pl.col("has_role"), pl.col("team") == pl.col("last_team"))
    for key in ("player_id", "match"):
        for preference in preferences:
            is_preferred = preference.fill_null(False)
            candidates = candidates.filter(is_preferred | ~is_preferred.any().over(key))
    return pl.concat([by_identifier, candidates.select("player_id", "match")])


def _list_names(players: pl.DataFrame) -> str:
    names = players["name"].sort()
    remainder = len(names) - _LISTED_NAME_COUNT
    return ", ".join(names.head(_LISTED_NAME_COUNT)) + f" and {remainder} more" * (remainder > 0)


def _match_rows(
    history: Dataset, update: Dataset, role: str, season: int
) -> tuple[pl.DataFrame, list[str]]:
    rows = update.get_table(role).with_columns(season=pl.lit(season, pl.Int64))
    rows = rows.with_columns(_list_team_codes(history, rows, season))
    players = (
        rows.group_by("player_id", maintain_order=True)
        .agg(pl.col("age", "team").last())
        .join(list_players(update).drop("first", "last"), on="player_id", maintain_order="left")
        .with_columns(key=normalize_name(pl.col("name")))
    )
    candidates = _match_players(players, _describe_history(history, role, season))
    matches = candidates.filter(pl.col("player_id").is_unique() & pl.col("match").is_unique())
    remaining = players.join(matches, on="player_id", how="anti")
    is_ambiguous = pl.col("player_id").is_in(candidates["player_id"].implode())
    notes = [
        f"{label} {role} rows of {update.source}, treated as new players: {_list_names(group)}."
        for label, group in (
            ("Unmatched", remaining.filter(~is_ambiguous)),
            ("Ambiguous", remaining.filter(is_ambiguous)),
        )
        if group.height
    ]
    # A newcomer's identifier must not be that of someone in the history.
    is_taken = pl.col("player_id").is_in(list_players(history)["player_id"].implode())
    new_id = pl.when(is_taken).then("new-" + pl.col("player_id")).otherwise("player_id")
    rows = rows.join(matches, on="player_id", how="left", maintain_order="left").with_columns(
        player_id=pl.coalesce("match", new_id)
    )
    return rows.select(*SCHEMAS[role]), notes


def _find_season(history: Dataset, update: Dataset) -> int:
    def list_seasons(dataset: Dataset) -> list[int]:
        return sorted(
            {s for role in COUNTS for s in dataset.get_table(role)["season"].drop_nulls().unique()}
        )

    known, given = list_seasons(history), list_seasons(update)
    if not known:
        raise InputError(f"--update needs seasons in {history.source}. Label it: --data 2024=PATH.")
    if len(given) > 1 or (given and given[0] <= known[0]):
        raise InputError(
            f"--update takes one season after {known[0]}; "
            f"{update.source} has {', '.join(map(str, given))}."
        )
    return given[0] if given else known[-1] + 1


def _load_table(
    history: Dataset, table_name: str, season: int, rows: pl.DataFrame | None
) -> pl.DataFrame:
    table = history.get_table(table_name)
    if "season" in table.columns:
        table = table.filter(pl.col("season") < season)
    return table if rows is None else pl.concat([table, rows], how="diagonal_relaxed")


def apply_update(
    dataset: Dataset,
    update: Data,
    *,
    role: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Dataset:
    """Return `dataset` with `update` as its last season, replacing that season and later ones.

    An update without a season is the one after the dataset's last.
    """
    if update is None:
        return dataset
    partial_season = load_dataset(update, role=role, column=column, encoding=encoding)
    season = _find_season(dataset, partial_season)
    added, notes = {}, [*dataset.notes, *partial_season.notes]
    for name in filter(partial_season.has_table, COUNTS):
        added[name], role_notes = _match_rows(dataset, partial_season, name, season)
        notes += role_notes
    if not added:
        raise InputError(
            f"--update needs batting or pitching lines; {partial_season.source} has none."
        )
    return replace(
        dataset,
        loaders={
            name: partial(_load_table, dataset, name, season, added.get(name))
            for name in (*dataset.loaders, *added)
        },
        paths=dataset.paths + partial_season.paths,
        reading_log=dataset.reading_log + partial_season.reading_log,
        notes=tuple(notes),
        season_in_progress=season,
    )
