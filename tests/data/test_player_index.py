import pytest

import truetalent as tt
from truetalent.data.player_index import find_player


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Ronald Acuña Jr.", "acunaro01"),
        ("RONALD ACUNA", "acunaro01"),
        ("Acuña Jr., Ronald", "acunaro01"),
        ("judge, aaron", "judgeaa01"),
        ("JD Martinez", "martijd02"),
        ("Ken Griffey Jr.", "griffke02"),
        ("Ken Griffey Sr", "griffke01"),
        ("Matthew Boyd", "boydma01"),
        ("Michael Soroka", "sorokmi01"),
        ("Michael A. Taylor", "taylomi02"),
        ("Ortiz, Luis L.", "ortizlu03"),
        ("José A. Ferrer", "ferrejo01"),
        ("Ohtani", "ohtansh01"),
        ("TroutMi01", "troutmi01"),
        ("troum001", "troutmi01"),
        ("sabatc.01", "sabatcc01"),
    ],
)
def test_spellings_and_identifiers(query, expected):
    assert find_player(tt.load_dataset(), query) == expected


def test_lahman_identifier_wins_unless_prefixed():
    people = tt.load_dataset().get_table("people")
    clash = people.filter(
        people["bbref_id"].is_in(people["player_id"].implode())
        & (people["bbref_id"] != people["player_id"])
    )
    player_id, bbref_id = clash.select("player_id", "bbref_id").row(0)
    assert find_player(tt.load_dataset(), bbref_id) == bbref_id
    assert find_player(tt.load_dataset(), f"bbref:{bbref_id}") == player_id


def test_namesakes_are_listed_with_years():
    with pytest.raises(tt.InputError, match=r"(?s)griffke02.*1989-2010.*griffke01.*1973-1991"):
        find_player(tt.load_dataset(), "Ken Griffey")


def test_misspelling_suggests_the_nearest():
    with pytest.raises(tt.InputError, match=r"Nearest:\n  judgeaa01"):
        find_player(tt.load_dataset(), "Aron Judje")


def test_contradicting_middle_initial_is_rejected():
    with pytest.raises(tt.InputError, match="No player matches"):
        find_player(tt.load_dataset(), "Michael Z. Taylor")
