"""Lahman's database extended by the downloads: later seasons, play counts and identifiers."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import join_left
from truetalent.data.schema import PLAYER_SEASON, SCHEMAS, TEAM_SEASON, conform_table
from truetalent.options import describe_seasons
from truetalent.providers.downloads.store import BOX_SCORES, PLAYS, REGISTER, Store
from truetalent.roles import ROLES

NOTICES = (
    "The information used here was obtained free of charge from and is copyrighted by Retrosheet. "
    'Interested parties may contact Retrosheet at "www.retrosheet.org".',
    "Identifiers: the Chadwick Baseball Bureau's register, under ODC-By 1.0.",
)
_OUTFIELD = ("LF", "CF", "RF")
_REGISTER_IDENTIFIERS = ("mlbam_id", "fangraphs_id")
_STINT = [*PLAYER_SEASON, "team"]


def _look_up(key: str, table: pl.DataFrame, name: str, table_key: str | None = None) -> pl.Expr:
    """Return `name` of the last row of `table` that has the same `key` and a value, or null."""
    pairs = (
        table.select(_key=table_key or key, _value=name).drop_nulls().unique("_key", keep="last")
    )
    return pl.col(key).replace_strict(
        pairs["_key"], pairs["_value"], default=None, return_dtype=table.schema[name]
    )


@dataclass(frozen=True, eq=False)
class _Extension:
    """The tables of `lahman` and `store`, whose box scores supply `later_seasons`."""

    lahman: Dataset
    store: Store
    later_seasons: list[int]

    def _select_later(self, table_name: str) -> pl.DataFrame:
        return self.store.get_table(table_name).filter(pl.col("season").is_in(self.later_seasons))

    @cached_property
    def people(self) -> pl.DataFrame:
        """Lahman's people with the register's identifiers, and then the new players."""
        register, known = self.store.get_table(REGISTER), self.lahman.get_table("people")
        # Someone whom Lahman lists before his debut has no Retrosheet identifier there.
        unclaimed = register.join(known, on="retro_id", how="anti")
        known = known.with_columns(
            pl.col("retro_id").fill_null(_look_up("bbref_id", unclaimed, "retro_id"))
        ).with_columns(
            pl.coalesce(_look_up(key, register, name) for key in ("retro_id", "bbref_id")).alias(
                name
            )
            for name in _REGISTER_IDENTIFIERS
        )
        if not self.later_seasons:
            return known
        rosters = self.store.get_table("rosters")
        # Lahman's identifiers follow Baseball-Reference's, but one may be another person's.
        is_free = ~pl.col("bbref_id").is_in(known["player_id"].implode())
        newcomers = (
            self._select_later("appearances")
            .select(pl.col("retro_id").unique().sort())
            .join(known, on="retro_id", how="anti", maintain_order="left")
            .pipe(join_left, register.unique("retro_id", keep="first"), ["retro_id"])
            .with_columns(
                pl.col("name").fill_null(_look_up("retro_id", rosters, "name")),
                *(_look_up("retro_id", rosters, name).alias(name) for name in ("bats", "throws")),
                player_id=pl.when(is_free).then("bbref_id").otherwise("retro_id"),
            )
        )
        return pl.concat([known, conform_table(newcomers, "people")])

    @cached_property
    def teams(self) -> pl.DataFrame:
        """Lahman's teams, and then the later seasons' under the same codes and names."""
        known = self.lahman.get_table("teams")
        if not self.later_seasons:
            return known
        keys, latest = ["season", "retro_team"], known.filter(pl.col("season") == pl.max("season"))
        sites, names, records = (
            table.rename({"team": "retro_team"}).unique(keys, keep="first", maintain_order=True)
            for table in (
                *map(self.store.get_table, ("sites", "team_names")),
                self._select_later("teams"),
            )
        )
        parks = known.join(sites, on=keys, maintain_order="left").sort("season")

        def inherit(name: str) -> pl.Expr:
            return _look_up("retro_team", latest, name)

        # Without the site of Lahman's last season, a move cannot be detected.
        has_moved = pl.col("site") != _look_up("retro_team", parks, "site")
        later = join_left(join_left(records, names, keys), sites, keys).with_columns(
            team=inherit("team").fill_null(pl.col("retro_team")),
            league=pl.col("league").fill_null(inherit("league")),
            name=inherit("name").fill_null(pl.col("name")),
            franchise=inherit("franchise"),
            bbref_team=inherit("bbref_team"),
            park=pl.when(has_moved)
            .then(_look_up("site", parks, "park").fill_null(pl.col("site")))
            .otherwise(inherit("park")),
        )
        return pl.concat([known, conform_table(later, "teams").select(known.columns)])

    def _identify_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Replace Retrosheet's identifiers of players and teams with Lahman's, and add `league`."""
        teams = self.teams.select(*TEAM_SEASON, "retro_team", "league")
        return (
            rows.rename({"team": "retro_team"})
            .with_columns(player_id=_look_up("retro_id", self.people, "player_id"))
            .drop_nulls("player_id")
            .join(teams, on=["season", "retro_team"], maintain_order="left")
            .drop("retro_id", "retro_team")
        )

    def _build_later_rows(self, table_name: str) -> pl.DataFrame:
        rows = self._select_later("fielding" if table_name == "outfield" else table_name)
        rows, is_outfield = self._identify_rows(rows), pl.col("position").is_in(_OUTFIELD)
        if table_name == "outfield":
            rows = rows.filter(is_outfield)
        elif table_name == "fielding":
            # Lahman has one row for the three outfield positions.
            merged = (
                rows.filter(is_outfield)
                .group_by(*_STINT, "league", maintain_order=True)
                .agg(pl.col("gs", "outs", "po", "a", "e", "dp").sum(), position=pl.lit("OF"))
            )
            games = self._identify_rows(self._select_later("appearances")).select(*_STINT, g="g_of")
            rows = pl.concat(
                [rows.filter(~is_outfield), join_left(merged, games, _STINT)], how="diagonal"
            )
        return conform_table(rows, table_name).select(*SCHEMAS[table_name])

    def _add_play_counts(self, stints: pl.DataFrame, role: str) -> pl.DataFrame:
        """Fill the counts that only plays record, in the first of a player's stints with a team."""
        plays = self.load_plays(role)
        names = [
            name
            for name in plays.columns
            if name in SCHEMAS[role] and name not in (*_STINT, "league")
        ]
        has_plays = pl.col("season").is_in(self.store.list_seasons(PLAYS))
        is_first = pl.struct(_STINT).is_first_distinct()
        filled = (
            stints.with_row_index()
            .filter(has_plays)
            .pipe(join_left, plays.select(*_STINT, *names), _STINT)
            .select(
                "index",
                *(
                    pl.col(name).fill_null(pl.col(f"{name}_right").fill_null(0) * is_first)
                    for name in names
                ),
            )
        )
        return stints.with_columns(
            stints[name].scatter(filled["index"], filled[name]) for name in names
        )

    def load_plays(self, role: str) -> pl.DataFrame:
        """Return the role's play-by-play counts by player, season and team."""
        return self._identify_rows(self.store.get_table(f"{role}_plays"))

    def load_table(self, table_name: str) -> pl.DataFrame:
        """Return one of Lahman's tables with the downloads' rows and values."""
        if table_name in ("people", "teams"):
            return self.people if table_name == "people" else self.teams
        table = self.lahman.get_table(table_name)
        if self.later_seasons:
            table = pl.concat([table, self._build_later_rows(table_name)], rechunk=True)
        has_plays = table_name in ROLES and f"{table_name}_plays" in self.store.tables
        return self._add_play_counts(table, table_name) if has_plays else table


def extend_dataset(lahman: Dataset, store: Store) -> Dataset:
    """Return `lahman` with the seasons after its last, play-by-play counts and identifiers."""
    last_season = lahman.get_table("teams")["season"].to_numpy().max()
    later_seasons = [season for season in store.list_seasons(BOX_SCORES) if season > last_season]
    extension = _Extension(lahman, store, later_seasons)
    names = (*ROLES, "people", "teams", "appearances", "fielding", "outfield")
    loaders = {name: partial(extension.load_table, name) for name in names}
    sources = [f"Lahman through {last_season}"]
    if later_seasons:
        sources.append(f"Retrosheet's box scores of {describe_seasons(later_seasons)}")
    if play_seasons := store.list_seasons(PLAYS):
        loaders |= {f"{role}_plays": partial(extension.load_plays, role) for role in ROLES}
        sources.append(f"Retrosheet's plays of {describe_seasons(play_seasons)}")
    return replace(
        lahman,
        source="Lahman with Retrosheet",
        loaders={**lahman.loaders, **loaders},
        notes=(f"Sources: {'; '.join(sources)}.", *NOTICES),
    )
