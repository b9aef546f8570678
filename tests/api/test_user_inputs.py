"""`playing_time` and `blend`."""

from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import truetalent as tt

JUDGE = {"Name": "Aaron Judge", "PA": 600.5, "AB": 500.5, "H": 125.5, "2B": 20, "3B": 1, "HR": 20}
JUDGE |= {"BB": 90, "SO": 150, "SB": 2}


@cache
def project_unrevised(role="batting"):
    return tt.project_season(season=2025, role=role).to_polars()


def project(**files):
    frames = {k: pl.DataFrame(v) if isinstance(v, list) else v for k, v in files.items()}
    return tt.project_season(season=2025, **frames)


def get_row(rows, player_id):
    frame = rows if isinstance(rows, pl.DataFrame) else rows.to_polars()
    return frame.row(by_predicate=pl.col("player_id") == player_id, named=True)


def test_playing_time_scales_counts_and_leaves_other_players():
    result = project(
        playing_time=[
            {"Name": "Aaron Judge", "PA": 300, "Team": "NYY", "Pos": None},
            {"Name": "Juan Soto", "PA": 0, "Team": None, "Pos": None},
            {"Name": "Bobby Witt Jr.", "PA": None, "Team": "COL", "Pos": None},
            {"Name": "Cal Raleigh", "PA": None, "Team": None, "Pos": "1B"},
            {"Name": "Batter 1", "PA": 500, "Team": None, "Pos": None},
        ]
    )
    ids = ["judgeaa01", "sotoju01", "wittbo02", "raleica01"]
    judge, soto, witt, raleigh = (get_row(result, key) for key in ids)
    before = {key: get_row(project_unrevised(), key) for key in ids}
    assert (judge["pa_lower"], judge["pa"], judge["pa_upper"]) == (300, 300, 300)
    for name in ("hr", "sb", "war"):
        assert judge[name] == pytest.approx(before[ids[0]][name] * 300 / before[ids[0]]["pa"])
        assert soto[name] == soto[f"{name}_upper"] == 0
    assert (witt["team"], witt["league"], witt["pa"]) == ("COL", "NL", before[ids[2]]["pa"])
    assert witt["woba"] > before[ids[2]]["woba"] + 0.005
    assert witt["war"] == pytest.approx(before[ids[2]]["war"], abs=0.3)
    assert raleigh["position"] == "1B"
    assert raleigh["war"] < before[ids[3]]["war"] - 1
    others = [
        f.filter(~pl.col("player_id").is_in(ids)) for f in (result.frame, project_unrevised())
    ]
    assert_frame_equal(*others)
    assert any(note.startswith("Unmatched") and "Batter 1" in note for note in result.notes)


def test_inactive_player_can_be_shown_alone():
    result = project(playing_time=[{"Name": "Juan Soto", "PA": 0}], player="Juan Soto")
    assert result.frame.select("pa", "woba").rows() == [(0, None)]
    assert result.plot().axes


def test_starts_and_saves_are_fixed():
    result = project(
        playing_time=[
            {"Name": "Clay Holmes", "IP": 160, "GS": 30, "SV": None},
            {"Name": "Logan Webb", "IP": 60, "GS": None, "SV": 30},
        ]
    )
    holmes, webb = get_row(result, "holmecl01"), get_row(result, "webblo01")
    assert [holmes[name] for name in ("ip", "g", "gs", "sv")] == pytest.approx([160, 30, 30, 0])
    assert (webb["gs"], webb["sv"]) == pytest.approx((0, 30))
    assert webb["sv_lower"] < 30 < webb["sv_upper"] < webb["g"]


def test_blend_averages_rates_and_playing_time():
    result = project(blend=[JUDGE, JUDGE | {"Name": "Batter 1"}], blend_weight=0.25)
    before, after = get_row(project_unrevised(), "judgeaa01"), get_row(result, "judgeaa01")
    assert after["pa"] == pytest.approx(0.75 * before["pa"] + 0.25 * 600.5)
    assert after["hr_pct"] == pytest.approx(0.75 * before["hr_pct"] + 0.25 * 20 / 600.5)
    assert after["rbi"] / after["pa"] == pytest.approx(before["rbi"] / before["pa"])
    rookie = get_row(result, "new-batter-1")
    assert (rookie["pa"], rookie["hr"], rookie["sb"]) == pytest.approx((600.5, 20, 2))
    assert rookie["war_lower"] < rookie["war"] < rookie["war_upper"]
    assert len(project(blend=[JUDGE | {"Name": "Batter 1"}], player="Batter 1")) == 1


@pytest.mark.parametrize(
    ("player_id", "row", "tolerance"),
    [
        ("judgeaa01", {"PA": 600, "AVG": 0.25, "OBP": 0.33, "SLG": 0.55}, 0.002),
        ("judgeaa01", {"AB": 500, "HR": 30, "AVG": 0.25, "OBP": 0.33}, 0.002),
        ("skubata01", {"IP": 150, "ERA": 4.5, "WHIP": 1.4}, 1e-9),
    ],
)
def test_blend_reads_rates_without_their_counts(player_id, row, tolerance):
    actual = get_row(project(blend=[{"playerID": player_id} | row], blend_weight=1), player_id)
    assert {key: actual[key.lower()] for key in row} == pytest.approx(row, abs=tolerance)


def test_namesakes_of_one_team_are_told_apart_by_playing_time():
    rows = [{"Name": "Luis Castillo", "Team": "SEA", "IP": 180}]
    result = tt.project_season(season=2026, playing_time=pl.DataFrame(rows))
    assert get_row(result, "castilu02")["ip"] == 180
    assert any("namesake" in note for note in result.notes)


@pytest.mark.parametrize("role", ["batting", "pitching"])
def test_blend_with_own_projection_changes_nothing(role):
    expected = project_unrevised(role)
    actual = project(blend=expected.head(200), role=role).to_polars()
    assert_frame_equal(actual, expected, check_row_order=False, rel_tol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"playing_time": [{"Name": "Aaron Judge", "PA": -5}]}, "row 1.*negative"),
        ({"playing_time": [{"Name": "Aaron Judge", "PA": 6000}]}, "'6000' is more than"),
        ({"playing_time": [{"Name": "Aaron Judge", "PA": "lots"}]}, "not a number"),
        ({"playing_time": [{"Name": "Aaron Judge", "PA": 5, "Pos": "QB"}]}, "'QB' is not a pos"),
        ({"playing_time": [{"Name": "Logan Webb", "IP": 5, "SV": 40}]}, "less than SV"),
        ({"playing_time": [{"Name": "Aaron Judge", "PA": n} for n in (5, 9)]}, "another batting"),
        ({"playing_time": [{"Name": "Aaron Judge", "Age": 30}]}, "PA or IP"),
        ({"playing_time": [JUDGE], "pa": 500}, "does not apply"),
        ({"playing_time": [JUDGE], "role": "pitching"}, "no pitching rows"),
        ({"blend": [JUDGE | {"HR": 200}]}, "less than 2B"),
        ({"blend": [{"Name": "Aaron Judge", "PA": 5}]}, "no projected outcomes"),
        ({"blend": [{"Name": "Aaron Judge", "PA": 600, "AVG": 3.5}]}, "'3.5' is more than"),
        ({"blend": [JUDGE], "blend_weight": 1.5}, "from 0 to 1"),
        ({"blend_weight": 0.5}, "without `blend`"),
    ],
)
def test_impossible_input_is_named(options, message):
    with pytest.raises(tt.InputError, match=message):
        project(**options)


@pytest.mark.parametrize(("role", "time"), [("batting", "PA"), ("pitching", "IP")])
def test_published_exports_work_as_they_are(shared_directory, role, time):
    path = shared_directory / f"published/steamer_{role}_2025.csv"
    rows = project(blend=path, playing_time=path).to_polars()
    assert pl.read_csv(path)[time].round(4).is_in(rows[time.lower()].round(4).implode()).all()
    assert rows["war"].null_count() == 0
