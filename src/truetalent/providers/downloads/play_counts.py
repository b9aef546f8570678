"""Plate appearances summed into each player's counts of contact and pitches."""

import polars as pl

_LEFT_ZONES = ("5", "56", "6", "7", "78", "15", "25")
_RIGHT_ZONES = ("3", "34", "4", "9", "89", "13", "23")
# A location's rate is regressed toward its trajectory's by this many batted balls.
_LOCATION_PRIOR_COUNT = 5
_SEASON_DAYS = 180
_OUTCOME = pl.col("outcome")
_HIT_VALUES = {"single": 0.88, "double": 1.25, "triple": 1.58, "hr": 2.03}
_VALUE = _OUTCOME.replace_strict(_HIT_VALUES | {"bb": 0.7, "hbp": 0.7}, default=0.0)


def _locate_contact(plays: pl.DataFrame, rosters: pl.DataFrame) -> pl.DataFrame:
    bats, throws = (
        pl.col(player).replace_strict(
            rosters["retro_id"], rosters[hand], default=None, return_dtype=pl.String
        )
        for player, hand in (("batter", "bats"), ("pitcher", "throws"))
    )
    is_left_handed = pl.when(bats == "B").then(throws == "R").otherwise(bats == "L")
    zone, depth = pl.coalesce("zone", pl.col("fielder").cast(pl.String)), pl.col("depth").str
    is_left, is_right = zone.is_in(_LEFT_ZONES), zone.is_in(_RIGHT_ZONES)
    return plays.with_columns(
        # Scorers' use of "pop-up" changes from season to season.
        pl.col("trajectory").replace("P", "F"),
        zone=zone,
        depth=depth.extract("(XD|D|S)").fill_null(""),
        is_near_line=depth.contains("L").fill_null(False),
        is_batted=pl.col("trajectory").is_not_null() & ~pl.col("is_bunt"),
        is_outfield=zone.str.contains("^[789]"),
        is_pulled=pl.when(is_left_handed).then(is_right).otherwise(is_left),
        is_opposite=pl.when(is_left_handed).then(is_left).otherwise(is_right),
    )


def _average_location(flag: pl.Expr) -> pl.Expr:
    """Return the season's rate of `flag` on balls of the same trajectory and location."""
    keys = ["is_batted", "trajectory", "zone", "depth", "is_near_line"]
    prior = _LOCATION_PRIOR_COUNT * flag.mean().over(keys[:2])
    return (flag.sum().over(keys) + prior) / (pl.len().over(keys) + _LOCATION_PRIOR_COUNT)


def _define_contact_counts() -> dict[str, pl.Expr]:
    is_ground, is_line, is_fly = (pl.col("trajectory") == code for code in "GLF")
    is_outfield, is_pulled, is_opposite = map(pl.col, ("is_outfield", "is_pulled", "is_opposite"))
    depth = pl.col("depth")
    is_deep = is_outfield & depth.is_in(["D", "XD"])
    counts = {
        "ground": is_ground,
        "line": is_line,
        "infield_fly": is_fly & ~is_outfield,
        "deep": is_deep & ~is_ground,
        "extra_deep": is_outfield & (depth == "XD"),
        "shallow": is_fly & is_outfield & (depth == "S"),
        "short_ground": is_ground & (depth == "S"),
        "hard": pl.col("force") == "+",
        "soft": pl.col("force") == "-",
        "pulled_ground": is_pulled & is_ground,
        "opposite_ground": is_opposite & is_ground,
        "pulled_air": is_pulled & is_outfield & ~is_ground,
        "opposite_air": is_opposite & is_outfield & ~is_ground,
        "pulled_deep": is_pulled & is_deep,
        "unpulled_deep": ~is_pulled & is_deep,
        "unpulled_hr": ~is_pulled & (_OUTCOME == "hr"),
        "deep_out": is_deep & (_OUTCOME == "out"),
        "expected_hr": _average_location(_OUTCOME == "hr"),
        "expected_hit": _average_location(_OUTCOME.is_in(["single", "double", "triple"])),
    }
    return {
        f"batted_balls/{name}": count.cast(pl.Float64) * pl.col("is_batted")
        for name, count in counts.items()
    }


def _define_trial_counts() -> dict[str, pl.Expr]:
    days = pl.col("date").cast(pl.Int32)
    lateness, is_strikeout = (days - days.mean()) / _SEASON_DAYS, _OUTCOME == "so"
    rates = {name: _OUTCOME.eq(name).cast(pl.Float64) for name in ("so", "bb", "hr")}
    rates = {"value": _VALUE, **rates}
    counts = {
        "pitches": pl.col("pitch_count"),
        "called_so": is_strikeout & pl.col("pitches").str.ends_with("C"),
        "bunt": pl.col("is_bunt"),
        **{f"late_{name}": lateness * (rate - rate.mean()) for name, rate in rates.items()},
    }
    return {f"trials/{name}": count for name, count in counts.items()}


def count_plays(plays: pl.DataFrame, rosters: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return one season's `batting_plays` and `pitching_plays`, by player and team.

    A column "exposure/name" is a count whose rate is per the column `exposure`.
    """
    pitch_names = ("swinging_strikes", "called_strikes", "fouls", "balls")
    counts = {
        "trials": pl.lit(1),
        "ground_balls": pl.col("is_batted") & (pl.col("trajectory") == "G"),
        "batted_balls": pl.col("is_batted"),
        "swinging_strikes": pl.col("swinging_strikes"),
        "pitch_count": pl.col("pitch_count"),
        "gidp": pl.col("is_gidp"),
    }
    features = _define_contact_counts() | _define_trial_counts()
    features |= {f"pitch_count/{name}": pl.col(name) for name in pitch_names}
    plays = _locate_contact(plays, rosters).with_columns(**counts, **features)
    tables = {}
    for role, player, team, rival in (
        ("batting", "batter", "team", "pitcher"),
        ("pitching", "pitcher", "opponent", "batter"),
    ):
        opposition = {
            "trials/opponent_value": _VALUE.mean().over(rival),
            "trials/opponent_so": (_OUTCOME == "so").mean().over(rival),
        }
        tables[f"{role}_plays"] = (
            plays.with_columns(**opposition, retro_id=player, team=team)
            .group_by("retro_id", "season", "team", maintain_order=True)
            .agg(
                pl.col(*counts).sum().cast(pl.Int64),
                pl.col(*features, *opposition).sum().cast(pl.Float32),
            )
        )
    return tables
