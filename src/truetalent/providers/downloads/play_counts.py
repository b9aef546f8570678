"""Plate appearances summed into each player's counts of contact and pitches."""

import polars as pl


def count_plays(plays: pl.DataFrame, rosters: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the tables `batting_plays` and `pitching_plays`, by player, season and team."""
    is_batted = pl.col("trajectory").is_not_null() & ~pl.col("is_bunt")
    counts = {
        "ground_balls": is_batted & (pl.col("trajectory") == "G"),
        "batted_balls": is_batted,
        "swinging_strikes": pl.col("swinging_strikes"),
        "pitch_count": pl.col("pitch_count"),
        "gidp": pl.col("is_gidp"),
    }
    return {
        f"{role}_plays": plays.select("season", retro_id=player, team=team, **counts)
        .group_by("retro_id", "season", "team", maintain_order=True)
        .agg(pl.all().sum().cast(pl.Int64))
        for role, player, team in (
            ("batting", "batter", "team"),
            ("pitching", "pitcher", "opponent"),
        )
    }
