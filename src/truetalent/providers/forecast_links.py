"""The players and teams of a history that the rows of a forecast file name."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import SCHEMAS
from truetalent.data.team_index import find_teams
from truetalent.providers.matching import link_rows
from truetalent.providers.recognition.identity import NAME_KEY


def _link_teams(rows: pl.DataFrame, history: Dataset, season: int) -> pl.DataFrame:
    """Replace `team` and `league` with those of the season before, or null if it lacks the team."""
    rows = rows.with_columns(team_label="team")
    if history.get_table("teams").filter(season=season - 1).is_empty():
        return rows
    found = {
        label: matches.row(0, named=True)
        for label in rows["team"].drop_nulls().unique()
        if (matches := find_teams(history, label).filter(season=season - 1)).height == 1
    }
    return rows.with_columns(
        pl.col("team_label")
        .replace_strict(
            {k: v[name] for k, v in found.items()}, default=None, return_dtype=pl.String
        )
        .alias(name)
        for name in ("team", "league")
    )


def link_forecast_rows(
    rows: pl.DataFrame, history: Dataset, role: str, season: int
) -> pl.DataFrame:
    """Give `rows` the history's `player_id` and teams, with `is_new` and `is_ambiguous`.

    A new player's identifier comes from his name, so that other files can refer to him.
    """
    name = pl.coalesce("name", "player_id")
    rows = _link_teams(rows, history, season).with_columns(name=name, season=season)
    rows = rows.with_columns(player_id=pl.coalesce("player_id", NAME_KEY))
    people = rows.select(n for n in SCHEMAS["people"] if n in rows).unique(
        "player_id", keep="first"
    )
    identity = rows.select("player_id", "name", "season", "age")
    own = Dataset("forecast", {role: identity.clone, "people": people.clone})
    time = pl.coalesce("^(pa|ab|outs|bf)$").fill_null(0)
    rank = time.rank("ordinal", descending=True).over(NAME_KEY, pl.col("_match").is_null())
    new_id = pl.concat_str(
        pl.lit("new"), NAME_KEY, pl.when(rank > 1).then(rank), separator="-", ignore_nulls=True
    )
    return link_rows(rows, own, history, role=role, season=season).with_columns(
        player_id=pl.coalesce("_match", new_id),
        is_new=pl.col("_match").is_null(),
        is_ambiguous="_is_ambiguous",
    )
