"""Names and team codes as people read them. Exports keep the data's own."""

from collections.abc import Mapping

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.names import SUFFIX

# Team -> (first season, usual code), in the order of the seasons.
type TeamCodes = Mapping[str, list[tuple[int, str]]]

# The Lahman database has no suffixes. A father is "Sr." where he is commonly called so.
_SUFFIXED_IDS = {
    " Jr.": """
        acunaro01 almoral01 alomasa02 amaroru02 averiea02 bagbyji02 borbope02 bradlja02 chishja01
        collied02 cruzjo02 dejesiv02 deshide02 edwarca01 garcilu04 griffke02 guerrvl02 gurrilo01
        gwynnto02 hairsje02 leitema02 longsh01 matthga02 maybejo02 mcculla02 mesavi01 penato02
        raineti02 ripkeca01 roberlu01 rosepe02 smithdw02 souzast01 spraged02 stoketr01 stottme02
        sullibi04 tatisfe02 underdu01 virgioz02 wadela01 walshed02 wittbo02 younger03
    """,
    " Sr.": """
        alomasa01 amaroru01 bagbyji01 griffke01 hairsje01 lakintr01 ripkeca99 spraged01 sullibi03
        virgioz01 younger01
    """,
    " II": "harrimi04 scottvi01",
    " III": "hassero02",
    " IV": "lynchda02",
}
_SUFFIXES = {key: suffix for suffix, keys in _SUFFIXED_IDS.items() for key in keys.split()}


def build_display_name() -> pl.Expr:
    """Return `name` with the player's suffix, unless it has one already."""
    name, player_id = pl.col("name"), pl.coalesce("^player_id$", pl.lit(""))
    suffix = player_id.cast(pl.String).replace_strict(_SUFFIXES, default="")
    return pl.when(name.str.contains(SUFFIX)).then(name).otherwise(name + suffix)


def list_team_codes(dataset: Dataset) -> TeamCodes:
    """Return Baseball-Reference's codes of the dataset's teams, such as NYY for NYA."""
    teams = dataset.get_table("teams").drop_nulls(["season", "bbref_team"]).sort("season")
    changes = teams.filter(
        pl.col("bbref_team").ne_missing(pl.col("bbref_team").shift().over("team"))
    )
    codes: dict[str, list[tuple[int, str]]] = {}
    for team, season, code in changes.select("team", "season", "bbref_team").iter_rows():
        codes.setdefault(team, []).append((season, code))
    return codes


def _format_teams(teams: str | None, season: int | None, codes: TeamCodes) -> str | None:
    def get_code(team: str) -> str:
        started = (code for first, code in codes.get(team, []) if season is None or first <= season)
        return [team, *started][-1]

    return teams and "/".join(map(get_code, teams.split("/")))


def apply_display_names(rows: pl.DataFrame, codes: TeamCodes) -> pl.DataFrame:
    """Return `rows` with the suffixes in `name` and the usual `codes` in `team`."""
    if rows.schema.get("name") == rows.schema.get("player_id") == pl.String:
        rows = rows.with_columns(build_display_name())
    if not codes or "team" not in rows:
        return rows
    seasons = rows.get_column("season", default=pl.Series([None] * rows.height))
    pairs = list(zip(rows["team"], seasons, strict=True))
    teams = {pair: _format_teams(*pair, codes) for pair in set(pairs)}
    return rows.with_columns(team=pl.Series([teams[pair] for pair in pairs], dtype=pl.String))
