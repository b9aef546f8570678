"""Comparison keys for players' names."""

from itertools import permutations

import polars as pl

SUFFIX = r"(?i)[\s,]+(jr|sr|ii|iii|iv)\b\.?"
_NAME_PARTS = r"^(?<first>\S+)\s+(?:(?<middle>\p{L})(?:\.\s*|\s+))?(?<last>\S.*)$"
# First names that stand for one another, though they share no prefix.
_NICKNAMES = """
    enrique,kike,quique alberto,beto francisco,paco,pancho,frank,frankie jose,pepe jesus,chuy
    guillermo,memo ignacio,nacho eduardo,lalo,eddie antonio,tony anthony,tony robert,bob,bobby,rob
    william,bill,billy,will,liam richard,dick,rick,ricky james,jim,jimmy john,jack,johnny,jon
    michael,mike,mickey joseph,joe,joey jacob,jake thomas,tom,tommy andrew,andy,drew henry,hank
    charles,charlie,chuck edward,ed,eddie,ted theodore,ted,teddy nicholas,nick manuel,manny
    nathan,nathaniel,nate alexander,alex,xander lucas,luke zachary,zach,zack,zac yulieski,yuli
"""
_NICKNAME_PAIRS = [
    f"{first} {second}"
    for group in _NICKNAMES.split()
    for first, second in permutations(group.split(","), 2)
]


def _reorder_name(name: pl.Expr) -> pl.Expr:
    return name.str.replace(SUFFIX, "").str.replace(r"^([^,]+),\s*(.+)$", "${2} ${1}")


def _fold_text(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")


def normalize_name(name: pl.Expr) -> pl.Expr:
    """Return a key that ignores accents, case, punctuation, suffixes and "Last, First" order."""
    return _fold_text(_reorder_name(name))


def add_name_parts(players: pl.DataFrame) -> pl.DataFrame:
    """Add the normalized `first_name`, `legal_first_name`, `middle_initial` and `last_name`.

    `players` has `name` ("Matt Boyd") and a nullable `given_name` ("Matthew Robert").
    """
    parts = _reorder_name(pl.col("name")).str.extract_groups(_NAME_PARTS).struct
    given = pl.col("given_name").str
    return players.with_columns(
        first_name=_fold_text(parts.field("first")),
        legal_first_name=_fold_text(given.extract(r"^(\S+)")),
        middle_initial=_fold_text(pl.coalesce(parts.field("middle"), given.extract(r"\s(\p{L})"))),
        last_name=_fold_text(parts.field("last")),
    )


def pair_by_last_name(queries: pl.DataFrame, players: pl.DataFrame) -> pl.DataFrame:
    """Join two results of `add_name_parts` where the last names agree and no initial differs.

    Repeated columns of `players` get the suffix `_known`. `has_first_name` flags a first name
    that equals the player's usual or legal one, or `is_nickname` of the usual one.
    """
    first_name = pl.col("first_name")
    pair = pl.format("{} {}", first_name, "first_name_known")
    return (
        queries.join(players, on="last_name", suffix="_known", maintain_order="left_right")
        .filter((pl.col("middle_initial") == pl.col("middle_initial_known")).fill_null(True))
        .with_columns(is_nickname=pair.is_in(_NICKNAME_PAIRS).fill_null(False))
        .with_columns(
            has_first_name=first_name.eq_missing(pl.col("first_name_known"))
            | first_name.eq_missing(pl.col("legal_first_name_known"))
            | pl.col("is_nickname")
        )
    )
