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
_NUMERIC_IDENTIFIERS = ("mlbam_id", "fangraphs_id")
_IDENTIFIERS = ("bbref_id", "retro_id", *_NUMERIC_IDENTIFIERS)
# PA or outs beyond what players have in their second role, which suggest a namesake.
_CAMEO_MARGIN = 9
# A file in which under this share of the names repeat has one row per player, not per stint.
_STINT_SHARE = 0.02
_HAS_TEAM = pl.col("teams").list.contains(pl.col("team")).fill_null(False)
_AGE_DIFFERENCE = (pl.col("age") - pl.col("age_known")).abs()


def _imply_seasons(update: Dataset, history: Dataset) -> pl.Series:
    """Return the season that the age of each player with an unshared name implies."""
    return (
        pl.concat(update.get_table(role).select("name", "age") for role in COUNTS)
        .select("age", name_key=normalize_name(pl.col("name")))
        .unique()
        .join(build_player_index(history).unique("name_key", keep="none"), on="name_key")
        .select(pl.col("birth_season") + pl.col("age"))
        .to_series()
        .drop_nulls()
    )


def _find_consensus(seasons: pl.Series, tolerance: int) -> int | None:
    if len(seasons) < _MINIMUM_AGREEING_COUNT:
        return None
    median = int(seasons.sort()[len(seasons) // 2])
    threshold = max(_MINIMUM_AGREEING_COUNT, _MINIMUM_AGREEING_SHARE * len(seasons))
    return median if ((seasons - median).abs() <= tolerance).sum() >= threshold else None


def infer_season(update: Dataset, history: Dataset) -> int | None:
    """Return the season that the ages in `update` consistently imply, if there is one."""
    return _find_consensus(_imply_seasons(update, history), 0)


def _summarize_recent_players(history: Dataset, role: str, season: int) -> pl.DataFrame:
    """Return the last teams and main role of recent players, including `season`'s debutants."""
    stints = pl.concat(
        history.get_table(name)
        .filter(pl.col("season").is_between(season - _MAXIMUM_ABSENCE, season))
        .select("season", "team", match="player_id", is_role=name == role, time=PLAYING_TIME[name])
        for name in COUNTS
    )
    role_time = pl.col("role_time")
    cameos = role_time.filter(~pl.col("has_role"), role_time > 0, pl.col("absence") == 0)
    return (
        stints.sort("season", maintain_order=True)
        .group_by("match")
        .agg(
            teams=pl.col("team").filter(pl.col("season") == pl.max("season")),
            last_team=pl.col("team").last(),
            last_season=pl.max("season"),
            role_time=pl.col("time")
            .filter("is_role", pl.col("season") >= pl.max("season") - 1)
            .sum(),
            has_role=(pl.col("time") * pl.col("is_role")).sum() * 2 > pl.sum("time"),
        )
        .with_columns(absence=pl.max("last_season") - pl.col("last_season"))
        .with_columns(cameo_time=cameos.quantile(0.95).fill_null(0) + _CAMEO_MARGIN)
    )


def _link_identifiers(entries: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    # A file's own identifier may be of any kind, so it counts only if the names agree.
    has_same_name = pl.col("name_key") == pl.col("name_key_known")
    is_lahman_like = (
        pl.col("player_id").str.contains(r"^[a-z.'-]{3,}[0-9]{2}$")
        & pl.col("bbref_id").is_null()
        & pl.col("last_season").is_not_null()
    )
    is_given = ~pl.col("is_generated")
    keys = [(name, name, pl.lit(True)) for name in _IDENTIFIERS]
    keys += [("player_id", "match", is_given & (has_same_name | is_lahman_like))]
    has_last_name = pl.col("name_key").str.tail(4) == pl.col("name_key_known").str.tail(4)
    keys += [("player_id", name, is_given & has_last_name) for name in _NUMERIC_IDENTIFIERS]
    return pl.concat(
        entries.join(known, left_on=left, right_on=right, suffix="_known", coalesce=False)
        .filter(condition)
        .select("_entry", "player_id", "match")
        for left, right, condition in keys
    ).unique("_entry", keep="first", maintain_order=True)


def _pair_variants(entries: pl.DataFrame, recent: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs whose names differ, with enough evidence to exclude a rookie."""
    first, known_first = pl.col("first_name").str, pl.col("first_name_known").str
    has_age = (_AGE_DIFFERENCE == 0).fill_null(False)
    has_initial = first.head(1) == known_first.head(1)
    has_prefix = known_first.starts_with(first.head(_PREFIX_LENGTH))
    is_confirmed = _HAS_TEAM | has_age
    has_legal_prefix = known_first.starts_with(first.head(_LEGAL_PREFIX_LENGTH))
    is_similar = (has_legal_prefix | pl.col("is_nickname")) & pl.col("has_role")
    is_variant = pl.col("has_first_name") & (is_similar | is_confirmed)
    is_only_initial = has_initial & (has_initial.sum().over("_entry") == 1)
    is_abbreviation = is_only_initial & ((has_prefix & is_confirmed) | (_HAS_TEAM & has_age))
    pairs = pair_by_last_name(add_name_parts(entries), add_name_parts(recent))
    return pairs.filter(is_variant | is_abbreviation)


def _keep_preferred(pairs: pl.DataFrame, preference: pl.Expr, key: str) -> pl.DataFrame:
    is_preferred = preference.fill_null(False)
    return pairs.filter(is_preferred | ~is_preferred.any().over(key))


def _narrow_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs that survive identifiers, age, role and team, and their doubts."""
    pairs = pairs.filter(
        (_AGE_DIFFERENCE <= _AGE_TOLERANCE).fill_null(True),
        (pl.col("mlbam_id") == pl.col("mlbam_id_known")).fill_null(True),
    )
    for preference in (pl.col("has_role"), _HAS_TEAM, pl.col("team") == pl.col("last_team")):
        pairs = _keep_preferred(pairs, preference, "_entry")
    # The team of one stint identifies a traded player, unless a namesake is active too.
    has_stint = _HAS_TEAM.any().over("player_id", "match")
    is_excluded = has_stint.any().over("_entry") & ~has_stint & (pl.col("absence") > 0)
    pairs = _keep_preferred(pairs.filter(~is_excluded), has_stint, "match")
    is_unconfirmed = ~_HAS_TEAM & _AGE_DIFFERENCE.is_null()
    has_other_role = ~pl.col("has_role") & pl.coalesce(
        "claims_role", pl.col("time") > pl.max_horizontal("cameo_time", "role_time")
    )
    is_second_row = has_stint & ~pl.col("lists_stints")
    return pairs.select(
        *("_entry", "player_id", "match"),
        is_namesake=is_unconfirmed & (is_second_row | (has_other_role & ~has_stint)),
        # A quarter of the players change teams, so that alone excludes nobody.
        has_other_team=is_unconfirmed & (pl.col("team") != pl.col("last_team")).fill_null(False),
    )


def _link_names(entries: pl.DataFrame, recent: pl.DataFrame) -> pl.DataFrame:
    exact = _narrow_pairs(entries.join(recent, on="name_key", suffix="_known"))
    variants = _pair_variants(entries.join(exact, on="_entry", how="anti"), recent)
    taken = exact.filter(pl.col("_entry").is_unique())
    return pl.concat([exact, _narrow_pairs(variants.join(taken, on="match", how="anti"))])


def _summarize_entries(rows: pl.DataFrame, update: Dataset, role: str) -> pl.DataFrame:
    """Return each entry's identity and playing time, and whether its position `claims_role`."""
    position = pl.col("position").last() if "position" in rows else pl.lit(None, pl.String)
    time = PLAYING_TIME[role]
    return (
        rows.group_by("_entry")
        .agg(
            pl.col("player_id", "age", "team").last(),
            is_generated=pl.last("_is_generated"),
            time=pl.sum(time) if time in rows else pl.lit(0),
            claims_role=(position == "P") == (role == "pitching"),
        )
        .join(_index_players(update), on="player_id")
        .with_columns(lists_stints=pl.col("player_id").n_unique() < (1 - _STINT_SHARE) * pl.len())
    )


def _index_players(dataset: Dataset) -> pl.DataFrame:
    players = build_player_index(dataset).drop(_NUMERIC_IDENTIFIERS, strict=False)
    people = dataset.get_table("people").select("player_id", *_NUMERIC_IDENTIFIERS)
    return players.join(people, on="player_id", how="left")


def link_rows(
    rows: pl.DataFrame, update: Dataset, history: Dataset, *, role: str, season: int
) -> pl.DataFrame:
    """Add `_match` (a `player_id` of `history`, or null), `_is_ambiguous` and `_name` to `rows`.

    `_candidates` lists the players that a row may be. `_has_other_team` flags a match by name
    alone, with a team that was not the player's.

    An entry is the unit of matching: the rows of one identifier or, since an identifier generated
    from a name may cover namesakes, of one team. `age` becomes the age in `season`, where the
    file's ages are all those of a later date.
    """
    age_season = _find_consensus(_imply_seasons(update, history), _AGE_TOLERANCE) or season
    rows = rows.with_row_index("_entry").with_columns(
        age=pl.col("age") + season - age_season,
        _is_generated=pl.col("player_id").str.starts_with(NAME_KEY).fill_null(False),
    )
    entry_key = ["player_id", pl.when("_is_generated").then("team")]
    rows = rows.with_columns(pl.col("_entry").first().over(entry_key))
    entries = _summarize_entries(rows, update, role)
    known = _index_players(history).rename({"player_id": "match"})
    known = known.with_columns(age=season - pl.col("birth_season")).join(
        _summarize_recent_players(history, role, season), on="match", how="left"
    )
    by_identifier = _link_identifiers(entries, known).with_columns(
        is_namesake=False, has_other_team=False
    )
    # An identifier of a known kind that the history lacks belongs to a newcomer.
    remaining = entries.join(by_identifier, on="_entry", how="anti").filter(
        pl.col("bbref_id").is_null() | pl.lit(known["bbref_id"].count() == 0)
    )
    recent = known.drop_nulls("last_season").join(by_identifier, on="match", how="anti")
    pairs = pl.concat([by_identifier, _link_names(remaining, recent)])
    matches = pairs.filter(
        pl.col("_entry").is_unique(),
        # Polars 1.42's `n_unique` can count equal long strings as distinct within a window.
        pl.min("player_id").over("match") == pl.max("player_id").over("match"),
        ~pl.col("is_namesake"),
    )
    outcomes = (
        entries.join(matches, on="_entry", how="left")
        .join(pairs.group_by("_entry").agg(_candidates="match"), on="_entry", how="left")
        .select(
            "_entry",
            "_candidates",
            _name="name",
            _match="match",
            _has_other_team=pl.col("has_other_team").fill_null(False),
            _is_ambiguous=pl.col("_candidates").is_not_null() & pl.col("match").is_null(),
        )
    )
    return rows.join(outcomes, on="_entry", maintain_order="left").drop("_entry", "_is_generated")
