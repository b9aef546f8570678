"""Retrosheet's event files (retrosheet.org/eventfile.htm) as one row per plate appearance."""

import polars as pl

from truetalent.providers.downloads.records import (
    GAME_SIDE,
    read_games,
    read_records,
    select_records,
)

# The start of a play's description. Steals, pickoffs, wild pitches and foul errors match none.
_OUTCOMES = {
    "so": r"K",
    "bb": r"W(?:[^P]|$)",
    "ibb": r"I",
    "hbp": r"HP",
    "single": r"S(?:[^B]|$)",
    "double": r"D(?:[^I]|$)",
    "triple": r"T",
    "hr": r"H(?:[^P]|$)",
    "out": r"[0-9E]|FC",
    "other": r"C(?:[^S]|$)",
}
# "/F78XD+" is a fly ball to left centre, extra deep and hit hard.
_CONTACT = (
    r"/(?<bunt>B)?(?<trajectory>[GLFP])(?:(?<zone>\d+)(?<depth>[A-Z]*)|DP|TP)?"
    r"(?<force>[+-])?(?:[/.]|$)"
)
_PITCH_CODES = {
    "balls": "B",
    "called_strikes": "C",
    "swinging_strikes": "SMQT",
    "fouls": "FLOR",
    "pitch_count": "BCFHIKLMOPQRSTUXY",
}


def _describe_plays(descriptions: pl.Series) -> pl.DataFrame:
    """Parse each distinct description once."""
    text = pl.col("description").str
    # The greedy prefix selects the last modifier, which has the location in "/GDP/G56".
    contact = text.extract_groups(f".*{_CONTACT}").struct.unnest()
    return (
        descriptions.unique()
        .to_frame()
        .with_columns(
            contact,
            outcome=pl.coalesce(
                pl.when(text.contains(f"^(?:{pattern})")).then(pl.lit(name))
                for name, pattern in _OUTCOMES.items()
            ),
            fielder=text.extract(r"^(?:[SDTE]|FC)?([1-9])").cast(pl.Int8),
            is_gidp=text.contains(r"/B?G[DT]P"),
            is_bunt=text.contains(r"/(?:B[GPLF]|SH)"),
        )
        .drop_nulls("outcome")
        .drop("bunt")
    )


def _track_pitchers(records: pl.DataFrame) -> pl.DataFrame:
    """Add each side's current pitcher, `pitcher_0` and `pitcher_1`, to the records."""
    record = pl.col("record").str
    entry = pl.when(record.ends_with(",1")).then("record").str
    entry_fields = entry.extract_groups(r"^(?:start|sub),([^,]+),.*,([01]),\d+,1$").struct
    return records.with_columns(entry_fields.unnest()).with_columns(
        pl.when(pl.col("2") == side).then("1").forward_fill().alias(f"pitcher_{side}")
        for side in "01"
    )


def parse_plays(content: bytes) -> pl.DataFrame:
    """Return each plate appearance with its players, teams, `outcome`, contact and pitch counts.

    The pitch counts are null where the sequence is unrecorded.
    """
    records = _track_pitchers(read_records(content))
    games = read_games(records).select(*GAME_SIDE, "season", "date", "site", "team")
    is_play = pl.col("record").str.starts_with("play,")
    texts = ("batter", "pitches", "description")
    plays = select_records(records, "play,", "_ side batter _ pitches description", texts)
    plays = plays.hstack(
        records.select("pitcher_0", "pitcher_1").filter(records.select(is_play).to_series())
    )
    # Runners' advances, and marks of exceptional or uncertain plays, do not affect the batter.
    description = pl.col("description").str.replace_all(r"\..*|[!#?]", "")
    plays = plays.with_columns(description)
    pitches = pl.when(pl.col("pitches") != "").then("pitches").str
    opponents = games.select("game_id", side=1 - pl.col("side"), opponent="team")
    return (
        plays.join(_describe_plays(plays["description"]), on="description", maintain_order="left")
        .join(games, on=GAME_SIDE, maintain_order="left")
        .join(opponents, on=GAME_SIDE, maintain_order="left")
        .with_columns(
            pitcher=pl.when(side=0).then("pitcher_1").otherwise("pitcher_0"),
            **{name: pitches.count_matches(f"[{codes}]") for name, codes in _PITCH_CODES.items()},
        )
        .drop("pitcher_0", "pitcher_1")
    )
