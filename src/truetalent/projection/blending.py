"""A forecast averaged with other systems' projected lines."""

from collections.abc import Sequence

import polars as pl

from truetalent.data.lines import join_left
from truetalent.roles import COUNTS, PLAYING_TIME

_OTHER_TRIALS = ("bb", "hbp", "sf", "sh")
# Under this many PA or outs, counts that are rounded to integers do not determine rates.
_MINIMUM_ROUNDED_TIME = 30
_SUBSETS = {"batting": {"ibb": "bb"}, "pitching": {"ibb": "bb", "gs": "g", "er": "r"}}


def _get_own(name: str) -> pl.Expr:
    return pl.col(f"{name}_own")


def _sum_changes(*names: str) -> pl.Expr:
    return pl.sum_horizontal(pl.col(name) - _get_own(name) for name in names)


def estimate_time(role: str) -> pl.Expr:
    """Return a file's PA or outs, which the `<count>_own` rates derive from AB or batters faced."""
    if role == "pitching":
        return pl.coalesce("outs", pl.col("bf") / _get_own("bf"))
    missing = pl.sum_horizontal(_get_own(n) * pl.col(n).is_null() for n in _OTHER_TRIALS)
    hits = pl.coalesce("h", pl.col("reported_avg") * pl.col("ab"))
    out_rate = 1 - pl.col("reported_obp") - pl.sum_horizontal(_get_own("sf"), _get_own("sh"))
    from_outs = pl.when(pl.col("bb").is_null(), out_rate > 0).then((pl.col("ab") - hits) / out_rate)
    from_parts = (pl.col("ab") + pl.sum_horizontal(_OTHER_TRIALS)) / (1 - missing)
    return pl.coalesce("pa", from_outs, from_parts)


def _list_completions(role: str) -> Sequence[tuple[str, pl.Expr]]:
    """Return, in order, the rates that a file's other columns imply where it lacks them."""
    if role == "pitching":
        runners = pl.col("reported_whip") / 3
        walk_share = _get_own("bb") / (_get_own("bb") + _get_own("h"))
        return (
            ("bb", pl.coalesce(runners - pl.col("h"), runners * walk_share)),
            ("h", pl.coalesce(runners - pl.col("bb"), _get_own("h") + _sum_changes("hr"))),
            ("bf", _get_own("bf") + _sum_changes("h", "bb", "hbp")),
            ("er", _get_own("er") + _sum_changes("r")),
            ("r", _get_own("r") + _sum_changes("er")),
        )
    average, at_bats = pl.col("reported_avg"), pl.col("ab")
    outs = 1 - pl.col("reported_obp") - pl.sum_horizontal(_get_own("sf"), _get_own("sh"))
    from_rates = pl.when(pl.col("bb").is_null()).then(outs / (1 - average))
    triples, home_runs = (pl.coalesce(name, _get_own(name)) for name in ("triples", "hr"))
    return (
        ("ab", pl.coalesce(from_rates, _get_own("ab") - _sum_changes(*_OTHER_TRIALS))),
        ("bb", _get_own("bb") - _sum_changes("ab", *_OTHER_TRIALS)),
        (
            "h",
            pl.coalesce(
                average * at_bats, _get_own("h") + _sum_changes("doubles", "triples", "hr")
            ),
        ),
        ("doubles", pl.col("reported_slg") * at_bats - pl.col("h") - 2 * triples - 3 * home_runs),
    )


def join_own_rates(rows: pl.DataFrame, players: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add the forecast's rates to a file's `rows` as `<count>_own`, for the players in both."""
    own = players.select("player_id", pl.col(*COUNTS[role], "playing_time").name.suffix("_own"))
    return rows.join(own, on="player_id", maintain_order="left")


def blend_players(
    players: pl.DataFrame, rows: pl.DataFrame, role: str, weight: pl.Expr
) -> pl.DataFrame:
    """Average rates and playing time with the mean of each player's `rows`, which has `weight`."""
    counts, time = COUNTS[role], pl.col("playing_time")
    is_rounded = (pl.col("^(h|hr|so|bb|r)$") % 1 == 0).all().over("source")
    minimum = pl.when(pl.all_horizontal(is_rounded)).then(_MINIMUM_ROUNDED_TIME).otherwise(1e-6)
    rows = (
        join_own_rates(rows, players, role)
        .with_columns(playing_time=estimate_time(role))
        .with_columns(
            pl.when(time >= minimum).then(pl.col(name) / time).alias(name) for name in counts
        )
    )
    for name, implied in _list_completions(role):
        rows = rows.with_columns(pl.col(name).fill_null(implied.clip(0)))
    names = [name for name in (*counts, "playing_time") if name != PLAYING_TIME[role]]
    theirs = rows.group_by("player_id").agg(
        pl.coalesce(name, _get_own(name)).mean().alias(f"{name}_file") for name in names
    )
    extra_base_hits = pl.sum_horizontal(pl.col("^(doubles|triples|hr)$"))
    return (
        join_left(players, theirs, ["player_id"])
        .with_columns(
            pl.coalesce(
                pl.col(name) + weight * (pl.col(f"{name}_file") - pl.col(name)),
                name,
                f"{name}_file",
            )
            for name in names
        )
        .with_columns(
            pl.when(pl.col(part) > pl.col(whole)).then(whole).otherwise(part).alias(part)
            for part, whole in _SUBSETS[role].items()
        )
        .with_columns(h=pl.when(extra_base_hits > pl.col("h")).then(extra_base_hits).otherwise("h"))
        .select(players.columns)
    )
