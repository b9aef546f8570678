"""The parsers against each other, and against Lahman."""

import polars as pl
import pytest
from download_sources import BOX_SCORE, HEADER, PLAYS
from polars.testing import assert_frame_equal

from truetalent.providers.downloads.archives import Archive, parse_season
from truetalent.providers.downloads.box_scores import parse_box_scores
from truetalent.providers.downloads.plays import parse_plays
from truetalent.providers.lahman import load_lahman_dataset

OUTCOMES = {"h": ["single", "double", "triple", "hr"], "bb": ["bb", "ibb"]}
OUTCOMES |= {name: [name] for name in ("hr", "so", "hbp")}


def assert_plays_equal_box_scores(plays, box_scores):
    tables = parse_box_scores(box_scores)
    flags = {name: pl.col("outcome").is_in(outcomes) for name, outcomes in OUTCOMES.items()}
    plays = parse_plays(plays)
    for role, player in (("batting", "batter"), ("pitching", "pitcher")):
        actual = plays.select(retro_id=player, **flags).group_by("retro_id").sum()
        expected = tables[role].select("retro_id", *OUTCOMES).group_by("retro_id").sum()
        names = [*OUTCOMES]
        # A walk or strikeout after a substitution in mid-count may belong to the replaced player.
        assert actual.select(names).sum().row(0) == expected.select(names).sum().row(0)
        hits = (
            frame.filter(pl.col("h") > 0).select("retro_id", "h", "hr")
            for frame in (actual, expected)
        )
        assert_frame_equal(*hits, check_row_order=False, check_dtypes=False)


def test_plays_equal_box_score():
    assert_plays_equal_box_scores((HEADER + PLAYS).encode(), (HEADER + BOX_SCORE).encode())


def test_plays_have_pitcher_and_contact():
    plays = parse_plays((HEADER + PLAYS).encode())
    assert plays.select("pitcher", "outcome", "trajectory", "zone", "is_bunt").rows() == [
        ("pitct002", "hr", "F", "7", False),
        ("pitct002", "bb", None, None, False),
        ("pitct002", "out", "G", "6", False),
        ("pitct003", "so", None, None, False),
        ("pitct001", "single", "G", "5", True),
        ("pitct001", "out", "L", "8", False),
    ]


@pytest.fixture(scope="module")
def archives(shared_directory):
    directory = shared_directory / "sources" / "retrosheet" / "events"
    return [Archive((directory / f"2020s{kind}.zip").read_bytes()) for kind in ("eve", "box")]


def test_real_plays_equal_box_scores(archives):
    assert_plays_equal_box_scores(*(a.read_members(r"2025\w*\.E..") for a in archives))


def test_box_scores_equal_lahman(archives):
    tables, lahman = parse_season(archives[1], "box scores", 2025), load_lahman_dataset()
    for role in ("batting", "pitching"):
        names = ["retro_id", *tables[role].drop("retro_id", "season", "team").columns]
        expected = lahman.get_table(role).filter(season=2025)
        expected = expected.join(lahman.get_table("people"), on="player_id")
        totals = (
            frame.select(names).group_by("retro_id").sum() for frame in (tables[role], expected)
        )
        assert_frame_equal(*totals, check_row_order=False)
