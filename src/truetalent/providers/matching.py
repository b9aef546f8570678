"""Which player of a history each row of an update belongs to."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.names import add_name_parts, normalize_name, pair_by_last_name
from truetalent.data.player_index import build_player_index
from truetalent.providers.recognition.identity import NAME_KEY
from truetalent.roles import COUNTS, PLAYING_TIME

# A namesake who last played longer ago than this is another person.
_MAXIMUM_ABSENCE = 6
# Sites compute age on different dates.
_AGE_TOLERANCE = 1
# Ages imply a season if at least this many players, and this share of them, agree on it.
_MINIMUM_AGREEING_COUNT, _MINIMUM_AGREEING_SHARE = 3, 0.8
# "Mike" and "Michael" share this many letters; "J. D." and his legal name "Julio" do not.
_LEGAL_PREFIX_LENGTH = 2
# "Jake" and "Jakob" share this many; the brothers Jordan and John Danks do not.
_PREFIX_LENGTH = 3
_HAS_TEAM = pl.col("teams").list.contains(pl.col("team")).fill_null(False)
_AGE_DIFFERENCE = (pl.col("age") - pl.col("age_known")).abs()


def infer_season(update: Dataset, history: Dataset) -> int | None:
    """Return the season that the ages in `update` consistently imply, if there is one."""
    seasons = (
        pl.concat(update.get_table(role).select("name", "age") for role in COUNTS)
        .select("age", name_key=normalize_name(pl.col("name")))
        .unique()
        .join(build_player_index(history).unique("name_key", keep="none"), on="name_key")
        .select(season=pl.col("birth_season") + pl.col("age"))
        .drop_nulls()
    )
    threshold = max(_MINIMUM_AGREEING_COUNT, _MINIMUM_AGREEING_SHARE * seasons.height)
    return next(iter(seasons.filter(pl.len().over("season") >= threshold)["season"]), None)


def _summarize_recent_players(history: Dataset, role: str, season: int) -> pl.DataFrame:
    """Return the last teams and main role of recent players, including `season`'s debutants."""
    stints = pl.concat(
        history.get_table(name)
        .filter(pl.col("season").is_between(season - _MAXIMUM_ABSENCE, season))
        .select("season", "team", match="player_id", is_role=name == role, time=PLAYING_TIME[name])
        for name in COUNTS
    )
    return (
        stints.sort("season", maintain_order=True)
        .group_by("match")
        .agg(
            teams=pl.col("team").filter(pl.col("season") == pl.max("season")),
            last_team=pl.col("team").last(),
            last_season=pl.max("season"),
            has_role=(pl.col("time") * pl.col("is_role")).sum() * 2 > pl.sum("time"),
        )
        .with_columns(is_active=pl.col("last_season") == pl.max("last_season"))
    )


def _link_identifiers(entries: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    # A file's own identifier may be of any kind, so it counts only if the names agree.
    has_same_name = pl.col("name_key") == pl.col("name_key_known")
    is_lahman_like = (
        pl.col("player_id").str.contains(r"^[a-z.'-]{3,}[0-9]{2}$")
        & pl.col("bbref_id").is_null()
        & pl.col("last_season").is_not_null()
    )
    return pl.concat(
        entries.join(known, left_on=left, right_on=right, suffix="_known", coalesce=False)
        .filter(condition)
        .select("_entry", "player_id", "match")
        for left, right, condition in (
            ("bbref_id", "bbref_id", pl.lit(True)),
            ("retro_id", "retro_id", pl.lit(True)),
            ("player_id", "match", ~pl.col("is_generated") & (has_same_name | is_lahman_like)),
        )
    ).unique("_entry", keep="first", maintain_order=True)


def _pair_variants(entries: pl.DataFrame, recent: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs whose names differ, with enough evidence to exclude a rookie."""
    first, known_first = pl.col("first_name").str, pl.col("first_name_known").str
    has_age = (_AGE_DIFFERENCE == 0).fill_null(False)
    has_initial = first.head(1) == known_first.head(1)
    has_prefix = known_first.starts_with(first.head(_PREFIX_LENGTH))
    is_confirmed = _HAS_TEAM | has_age
    is_similar = known_first.starts_with(first.head(_LEGAL_PREFIX_LENGTH)) & pl.col("has_role")
    is_variant = pl.col("has_first_name") & (is_similar | is_confirmed)
    is_only_initial = has_initial & (has_initial.sum().over("_entry") == 1)
    is_abbreviation = is_only_initial & ((has_prefix & is_confirmed) | (_HAS_TEAM & has_age))
    pairs = pair_by_last_name(add_name_parts(entries), add_name_parts(recent))
    return pairs.filter(is_variant | is_abbreviation)


def _keep_preferred(pairs: pl.DataFrame, preference: pl.Expr, key: str) -> pl.DataFrame:
    is_preferred = preference.fill_null(False)
    return pairs.filter(is_preferred | ~is_preferred.any().over(key))


def _narrow_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs that survive age, role and team."""
    pairs = pairs.filter((_AGE_DIFFERENCE <= _AGE_TOLERANCE).fill_null(True))
    for preference in (pl.col("has_role"), _HAS_TEAM, pl.col("team") == pl.col("last_team")):
        pairs = _keep_preferred(pairs, preference, "_entry")
    # The team of one stint identifies a traded player, unless a namesake is active too.
    has_stint = _HAS_TEAM.any().over("player_id", "match")
    is_excluded = has_stint.any().over("_entry") & ~has_stint & ~pl.col("is_active")
    pairs = _keep_preferred(pairs.filter(~is_excluded), has_stint, "match")
    return pairs.select("_entry", "player_id", "match")


def _link_names(entries: pl.DataFrame, recent: pl.DataFrame) -> pl.DataFrame:
    exact = _narrow_pairs(entries.join(recent, on="name_key", suffix="_known"))
    variants = _pair_variants(entries.join(exact, on="_entry", how="anti"), recent)
    taken = exact.filter(pl.col("_entry").is_unique())
    return pl.concat([exact, _narrow_pairs(variants.join(taken, on="match", how="anti"))])


def link_rows(
    rows: pl.DataFrame, update: Dataset, history: Dataset, *, role: str, season: int
) -> pl.DataFrame:
    """Add `_match` (a `player_id` of `history`, or null), `_is_ambiguous` and `_name` to `rows`.

    An entry is the unit of matching: the rows of one identifier or, since an identifier generated
    from a name may cover namesakes, of one team.
    """
    is_generated = pl.col("player_id").str.starts_with(NAME_KEY).fill_null(False)
    entry_key = ["player_id", pl.when(is_generated).then("team")]
    rows = rows.with_row_index("_entry").with_columns(pl.col("_entry").first().over(entry_key))
    entries = (
        rows.with_columns(is_generated=is_generated)
        .group_by("_entry")
        .agg(pl.col("player_id", "age", "team", "is_generated").last())
        .join(build_player_index(update), on="player_id")
    )
    known = build_player_index(history).rename({"player_id": "match"})
    known = known.with_columns(age=season - pl.col("birth_season")).join(
        _summarize_recent_players(history, role, season), on="match", how="left"
    )
    by_identifier = _link_identifiers(entries, known)
    # An identifier of a known kind that the history lacks belongs to a newcomer.
    remaining = entries.join(by_identifier, on="_entry", how="anti").filter(
        pl.col("bbref_id").is_null() | pl.lit(known["bbref_id"].count() == 0)
    )
    recent = known.drop_nulls("last_season").join(by_identifier, on="match", how="anti")
    pairs = pl.concat([by_identifier, _link_names(remaining, recent)])
    matches = pairs.filter(
        pl.col("_entry").is_unique(), pl.col("player_id").n_unique().over("match") == 1
    )
    outcomes = entries.join(matches, on="_entry", how="left").select(
        "_entry",
        _name="name",
        _match="match",
        _is_ambiguous=pl.col("_entry").is_in(pairs["_entry"].implode()) & pl.col("match").is_null(),
    )
    return rows.join(outcomes, on="_entry", maintain_order="left").drop("_entry")
