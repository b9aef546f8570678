"""Recognition of a file's lines as part of the built-in database's league."""

from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.league_coverage import find_partial_seasons, merge_datasets
from truetalent.data.lines import join_distinct, join_left, match_seasons, sum_recorded_rows
from truetalent.data.player_index import build_player_index
from truetalent.data.schema import PLAYER_SEASON
from truetalent.data.team_index import find_teams
from truetalent.options import describe_seasons
from truetalent.providers.matching import link_rows
from truetalent.providers.season_completion import complete_season
from truetalent.providers.sources import load_dataset
from truetalent.roles import OPTIONAL_COUNTS, PLAYING_TIME, ROLES, TRIAL_COUNT

# Shares of the file's playing time: with a known name, to attempt matching; and confirmed.
_MINIMUM_NAMED_SHARE, _MINIMUM_CONFIRMED_SHARE = 0.5, 0.75
# Fewer players than this may be namesakes, unless their playing time agrees exactly.
_MINIMUM_PLAYER_COUNT = 3
# Sources differ by this many at-bats or outs. A line with more is from another league.
_TIME_TOLERANCE = 5
# Units of playing time, by preference. A file's PA may be derived from too few columns.
_UNITS = {"batting": ("ab", "pa"), "pitching": ("outs", "bf")}
_IS_EXACT = (pl.col("time") == pl.col("time_known")).fill_null(False)


@dataclass(frozen=True)
class Recognition:
    """A file of major-leaguers. All three datasets use the file's `player_id` for its players.

    Attributes:
        dataset: The file's lines, with their season, team and league, and a note.
        league: The built-in database.
        combined: The file's lines and the database's others, to fit estimates to.
    """

    dataset: Dataset
    league: Dataset
    combined: Dataset


def _sum_playing_time(source: Dataset, dataset: Dataset) -> pl.DataFrame:
    """Return the `time` of each line of `source`, in the unit that `dataset` records."""
    units = {
        role: first if dataset.get_table(role)[first].count() else second
        for role, (first, second) in _UNITS.items()
    }
    stints = pl.concat(
        source.get_table(role).select(*PLAYER_SEASON, role=pl.lit(role), time=unit)
        for role, unit in units.items()
    )
    return stints.group_by(*PLAYER_SEASON, "role").agg(pl.sum("time"))


def _pair_players(dataset: Dataset, league: Dataset) -> pl.DataFrame:
    """Return each `player_id` with every `match` that has his name or, without one, identifier."""
    players = build_player_index(dataset)
    known = build_player_index(league).select("name_key", match="player_id")
    unnamed = players.filter(pl.col("name") == pl.col("player_id"))
    return pl.concat(
        pairs.select("player_id", "match")
        for pairs in (
            players.join(known, on="name_key"),
            unnamed.join(known, left_on="player_id", right_on="match", coalesce=False),
        )
    ).unique()


def _infer_season(lines: pl.DataFrame, known: pl.DataFrame, last_season: int) -> int:
    """Return the season in which most `lines` agree, else the latest in which most played."""
    scores = (
        lines.drop("season")
        .join(known, on=["match", "role"], suffix="_known")
        .group_by("season")
        .agg(exact=_IS_EXACT.sum(), active=pl.col("player_id").n_unique())
        .with_columns(is_complete=2 * pl.col("exact") > lines["player_id"].n_unique())
        .sort("is_complete", "active", "season")
    )
    if scores.is_empty():
        return last_season + 1
    season, is_complete = scores.select("season", "is_complete").row(-1)
    return int(season + (season == last_season and not is_complete))


def _link_players(
    dataset: Dataset, league: Dataset, pairs: pl.DataFrame, known: pl.DataFrame
) -> pl.DataFrame:
    """Return one `match` for each `player_id` that has one."""
    lines = _sum_playing_time(dataset, dataset).join(pairs, on="player_id")
    exact = lines.join(known, on=["match", "season", "role", "time"], how="semi")
    exact = exact.select(pairs.columns).unique().unique("player_id", keep="none")
    links = [pairs.filter(pl.col("player_id") == pl.col("match")), exact.sort("player_id")]
    for role in ROLES:
        for season in reversed(dataset.list_seasons(role)):
            rows = dataset.get_table(role).filter(match_seasons([season]))
            rows = rows.join(pl.concat(links), on="player_id", how="anti")
            if rows.height and season is not None:
                rows = link_rows(rows, dataset, league, role=role, season=season)
                links.append(rows.select("player_id", match="_match").drop_nulls())
    return (
        pl.concat(links)
        .unique("player_id", keep="first", maintain_order=True)
        .unique("match", keep="first", maintain_order=True)
    )


def _label_lines(dataset: Dataset, league: Dataset, role: str, season: int | None) -> pl.DataFrame:
    """Return the role's table with `season` for null, and the league's team codes."""
    rows = dataset.get_table(role).with_columns(pl.col("season").fill_null(pl.lit(season)))
    latest = league.list_seasons("teams")[-1]
    codes = pl.concat(
        league.get_table("teams").clear().select("season", label="team", code="team")
        if label is None
        else find_teams(league, label).select("season", label=pl.lit(label), code="team")
        for label in {None, *rows["team"].unique()}
    ).unique(["season", "label"], keep="none")
    keys = {"_season": pl.col("season").clip(upper_bound=latest), "_label": pl.col("team")}
    return (
        join_left(rows.with_columns(**keys), codes.select(pl.all().name.prefix("_")), [*keys])
        .with_columns(team=pl.coalesce("_code", "team"))
        .drop("_code", *keys)
    )


def _rename_players(
    league: Dataset, table_name: str, links: pl.DataFrame, own_ids: pl.Series
) -> pl.DataFrame:
    """Return a table of `league` under the file's identifiers, which nobody else may have."""
    table, identifier = league.get_table(table_name), pl.col("player_id")
    if "player_id" not in table:
        return table
    other = pl.when(identifier.is_in(own_ids.implode())).then("mlb-" + identifier)
    return table.with_columns(
        identifier.replace_strict(
            links["match"], links["player_id"], default=other.otherwise(identifier)
        )
    )


def _fill_teams(dataset: Dataset, league: Dataset, role: str) -> pl.DataFrame:
    """Return the role's table with each line's league and, unless it names one, his teams."""
    stints = league.get_table(role).select(*PLAYER_SEASON, "team", "league", PLAYING_TIME[role])
    rows = dataset.get_table(role)
    stints = stints.join(rows, on=PLAYER_SEASON, how="semi", maintain_order="left")
    by_team = stints.group_by(*PLAYER_SEASON, "team").agg(_league=pl.first("league"))
    by_season = stints.group_by(PLAYER_SEASON).agg(
        _teams=join_distinct(pl.col("team")),
        _main_league=pl.col("league").sort_by(PLAYING_TIME[role], "league").last(),
    )
    return (
        join_left(join_left(rows, by_team, [*PLAYER_SEASON, "team"]), by_season, PLAYER_SEASON)
        .with_columns(
            team=pl.when(pl.col("_league").is_null()).then("_teams").fill_null(pl.col("team")),
            league=pl.coalesce("_league", "_main_league", "league"),
        )
        .select(rows.columns)
    )


def _fill_minor_counts(dataset: Dataset, league: Dataset, role: str) -> pl.DataFrame:
    """Return the role's table with the league's R and optional counts, where a line is the same.

    Without them, a line's wOBA or FIP is on another scale than the rest of its league's.
    """
    rows, keys = dataset.get_table(role), [*PLAYER_SEASON, _UNITS[role][0], "h", "bb"]
    names = [*OPTIONAL_COUNTS, "r", TRIAL_COUNT[role]]
    stints = league.get_table(role).join(rows, on=PLAYER_SEASON, how="semi")
    known = stints.group_by(PLAYER_SEASON).agg(
        pl.sum(*keys[2:]), *(sum_recorded_rows(pl.col(name)).alias(f"_{name}") for name in names)
    )
    filled = (pl.coalesce(name, f"_{name}") for name in names[:-1])
    trials = pl.coalesce(f"_{names[-1]}", names[-1]).alias(names[-1])
    return join_left(rows, known, keys).with_columns(*filled, trials).select(rows.columns)


def _is_confirmed(
    dataset: Dataset, links: pl.DataFrame, known: pl.DataFrame, last_season: int
) -> bool:
    """Return whether the lines fit in their players' seasons, or follow the last season."""
    is_later = pl.col("season") == last_season + 1
    lines = (
        _sum_playing_time(dataset, dataset)
        .join(links, on="player_id", how="left")
        .with_columns(is_later=is_later, season=pl.col("season") - is_later)
        .join(known, on=["match", "season", "role"], how="left", suffix="_known")
    )
    fits = pl.col("is_later") | (pl.col("time") <= pl.col("time_known") + _TIME_TOLERANCE)
    time = pl.col("time").filter(fits & pl.col("time_known").is_not_null()).sum()
    has_evidence = _IS_EXACT.all() | (links.height >= _MINIMUM_PLAYER_COUNT)
    return bool(
        lines.select(has_evidence & (time > _MINIMUM_CONFIRMED_SHARE * pl.sum("time"))).item()
    )


def recognize_major_leaguers(dataset: Dataset) -> Recognition | None:
    """Return the lines within the built-in league, if they are its players' and need it.

    A name is no proof: the player must have had at least that playing time in that season.
    """
    roles = list(filter(dataset.has_table, ROLES))
    partial_seasons = set().union(*(find_partial_seasons(dataset, role) for role in roles))
    is_complete = all(map(dataset.has_table, (*ROLES, "fielding"))) and not partial_seasons
    if dataset.is_builtin or is_complete or not roles:
        return None
    builtin, lines = load_dataset(), _sum_playing_time(dataset, dataset)
    pairs = _pair_players(dataset, builtin)
    named = lines.join(pairs, on="player_id", how="semi")
    if named["time"].sum() <= _MINIMUM_NAMED_SHARE * float(lines["time"].sum()):
        return None
    known = _sum_playing_time(builtin, dataset).rename({"player_id": "match"})
    last_season, season = max(filter(None, builtin.list_seasons())), None
    if (unlabelled := named.filter(pl.col("season").is_null())).height:
        season = _infer_season(unlabelled.join(pairs, on="player_id"), known, last_season)
    labels = {role: partial(_label_lines, dataset, builtin, role, season) for role in roles}
    labelled = replace(dataset, loaders={**dataset.loaders, **labels})
    seasons = labelled.list_seasons()
    is_later = last_season + 1 in seasons
    # A whole league after the database's last season is its own baseline.
    if is_later and partial_seasons.isdisjoint({None, last_season + 1}):
        return None
    links = _link_players(labelled, builtin, pairs, known)
    if not _is_confirmed(labelled, links, known, last_season):
        return None
    own_ids = lines["player_id"].unique()
    league = replace(
        builtin,
        loaders={n: partial(_rename_players, builtin, n, links, own_ids) for n in builtin.loaders},
        is_builtin=False,
    )
    note = (
        f"{links.height:,} of the {len(own_ids):,} players in {dataset.source} are recognized as "
        f"major-leaguers of {describe_seasons(seasons)}, and measured against the built-in league."
    )
    filled = {role: partial(_fill_teams, labelled, league, role) for role in roles}
    recognized = replace(
        dataset,
        loaders={"teams": league.loaders["teams"], **dataset.loaders, **filled},
        notes=tuple(dict.fromkeys((*dataset.notes, note))),
        season_in_progress=last_season + 1 if is_later else dataset.season_in_progress,
    )
    completed = {role: partial(_fill_minor_counts, recognized, league, role) for role in roles}
    combined = merge_datasets(
        replace(recognized, loaders={**recognized.loaders, **completed}), league
    )
    if is_later:
        combined = complete_season(combined, last_season + 1)
    return Recognition(recognized, league, combined)
