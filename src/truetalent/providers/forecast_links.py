"""The players and teams of a history that the rows of a forecast file name."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import join_left
from truetalent.data.schema import SCHEMAS
from truetalent.data.team_index import find_teams
from truetalent.providers.matching import link_rows
from truetalent.providers.recognition.identity import NAME_KEY
from truetalent.roles import PLAYING_TIME

# A row's playing time, in the first unit that it has.
_STATED_TIME = pl.coalesce("^(pa|ab|outs|bf|playing_time)$")
_DOMINANT_SHARE = 0.75


def _link_teams(rows: pl.DataFrame, history: Dataset, season: int) -> pl.DataFrame:
    """Replace `team` and `league` with those that `team_label` means in `season`, or null."""
    if history.get_table("teams").filter(season=season).is_empty():
        return rows
    found = {
        label: matches.row(0, named=True)
        for label in rows["team"].drop_nulls().unique()
        if (matches := find_teams(history, label).filter(season=season)).height == 1
    }
    return rows.with_columns(
        pl.col("team_label")
        .replace_strict(
            {k: v[name] for k, v in found.items()}, default=None, return_dtype=pl.String
        )
        .alias(name)
        for name in ("team", "league")
    )


def _resolve_namesakes(
    rows: pl.DataFrame, history: Dataset, role: str, season: int
) -> pl.DataFrame:
    """Match an ambiguous row to the namesake who played far more than the others.

    Of several such rows, he is the one with far more playing time.
    """

    def match_dominant(time: pl.Expr, key: str) -> pl.Expr:
        return time > _DOMINANT_SHARE * time.sum().over(key)

    recent = (
        history.get_table(role)
        .filter(pl.col("season").is_between(season - 2, season - 1))
        .group_by(_candidates="player_id")
        .agg(past_time=pl.sum(PLAYING_TIME[role]))
        .filter(~pl.col("_candidates").is_in(rows["_match"].drop_nulls().implode()))
    )
    chosen = (
        rows.filter("_is_ambiguous")
        .explode("_candidates", empty_as_null=False)
        .join(recent, on="_candidates")
        .filter(match_dominant(pl.col("past_time"), "_row"))
        .filter(match_dominant(_STATED_TIME.fill_null(0) + 1, "_candidates"))
        .select("_row", _chosen="_candidates")
    )
    return join_left(rows, chosen, ["_row"]).with_columns(_match=pl.coalesce("_match", "_chosen"))


def link_forecast_rows(
    rows: pl.DataFrame, history: Dataset, role: str, season: int
) -> pl.DataFrame:
    """Give `rows` the history's `player_id` and teams, and flag the doubtful ones.

    The flags are `is_new`, `is_ambiguous` and, for a choice among namesakes, `is_presumed`.
    A new player's identifier comes from his name, so that other files can refer to him.
    """
    rows = rows.with_columns(team_label="team", season=pl.lit(season, pl.Int64))
    # Matching compares a player's latest team, but a projection knows only the season before.
    latest = season if season in history.get_table("teams")["season"] else season - 1
    rows = _link_teams(rows, history, latest)
    rows = rows.with_columns(player_id=pl.coalesce("player_id", NAME_KEY))
    people = rows.select(n for n in SCHEMAS["people"] if n in rows).unique(
        "player_id", keep="first"
    )
    identity = rows.select("player_id", "name", "season", "age")
    own = Dataset("forecast", {role: identity.clone, "people": people.clone})
    time = _STATED_TIME.fill_null(0)
    rank = time.rank("ordinal", descending=True).over(NAME_KEY, pl.col("_match").is_null())
    new_id = pl.concat_str(
        pl.lit("new"), NAME_KEY, pl.when(rank > 1).then(rank), separator="-", ignore_nulls=True
    )
    rows = link_rows(rows, own, history, role=role, season=season).with_columns(name="_name")
    rows = rows if latest < season else _link_teams(rows, history, season - 1)
    return _resolve_namesakes(rows, history, role, season).with_columns(
        player_id=pl.coalesce("_match", new_id),
        is_new=pl.col("_match").is_null(),
        is_ambiguous=pl.col("_is_ambiguous") & pl.col("_match").is_null(),
        is_presumed=pl.col("_chosen").is_not_null(),
    )
