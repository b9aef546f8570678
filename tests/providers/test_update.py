from dataclasses import replace

import polars as pl
import pytest

import truetalent as tt
from truetalent.data.player_index import find_player
from truetalent.providers.update import apply_update

COUNTS = {"AB": 100, "H": 40, "2B": 8, "3B": 0, "HR": 12, "BB": 15, "SO": 20}


def match_rows(**columns):
    dataset = apply_update(tt.load_dataset(), pl.DataFrame(columns | COUNTS))
    rows = dataset.get_table("batting").filter(season=dataset.season_in_progress)
    return rows["player_id"].to_list(), " ".join(dataset.notes)


def test_names_match_and_newcomers_are_listed():
    player_ids, notes = match_rows(Name=["Ronald Acuna Jr.", "Will Smith", "Batter 1", "Babe Ruth"])
    assert player_ids[:2] == ["acunaro01", "smithwi05"]
    assert "ruthba01" not in player_ids
    assert "Unmatched" in notes
    assert "Babe Ruth, Batter 1" in notes


@pytest.mark.parametrize(
    "columns",
    [{"Age": [35, 23]}, {"Team": ["LAD", "ATH"]}, {"Team": ["LAD", "ATH"], "PlayerId": [1, 2]}],
)
def test_namesakes_match_by_age_or_team(columns):
    player_ids, _ = match_rows(Name=["Max Muncy"] * 2, **columns)
    assert player_ids == ["muncyma01", "muncyma02"]


def test_ambiguous_row_is_listed_and_not_matched():
    player_ids, notes = match_rows(Name=["Max Muncy"])
    assert not player_ids[0].startswith("muncyma")
    assert "Ambiguous" in notes


def test_identifier_wins_over_the_name():
    player_ids, _ = match_rows(Name=["A. Judge"], **{"Player-additional": ["judgeaa01"]})
    assert player_ids == ["judgeaa01"]


def test_hot_start_moves_talent_a_little():
    update = pl.DataFrame({"Name": ["Steven Kwan"]} | COUNTS)
    before = tt.estimate_talent(player="Steven Kwan").to_polars().row(0, named=True)
    after = tt.estimate_talent(update=update).to_polars().row(0, named=True)
    assert after["season"] == 2026
    assert (
        before["estimate"]
        < after["estimate"]
        < before["estimate"] + 0.4 * (after["observed"] - before["estimate"])
    )


@pytest.mark.parametrize(
    ("name", "teams", "expected"),
    [
        ("Steven Kwan", ["CLE", "NYY"], "kwanst01"),
        ("Steven Kwan", ["BOS", "NYY"], "kwanst01"),
        ("Will Smith", ["LAD", "NYY"], "smithwi05"),
        ("Michael A. Taylor", ["CHW", "NYY"], "taylomi02"),
        ("Batter 1", ["BOS", "NYY"], "batter-1"),
    ],
)
def test_stints_of_a_traded_player_share_an_identifier(name, teams, expected):
    assert match_rows(Name=[name] * 2, Team=teams)[0] == [expected] * 2


def test_stint_that_may_be_an_active_namesake_is_ambiguous():
    player_ids, notes = match_rows(Name=["Max Muncy"] * 2, Team=["LAD", "NYY"])
    assert player_ids == ["muncyma01", "max-muncy"]
    assert "Ambiguous" in notes


def test_name_variants_keep_their_history():
    expected = {
        "Michael King": "kingmi01",
        "Matthew Boyd": "boydma01",
        "Michael Soroka": "sorokmi01",
        "Louis Varland": "varlalo01",
        "Luis L. Ortiz": "ortizlu03",
        "José A. Ferrer": "ferrejo01",
    }
    update = pl.DataFrame({"Name": list(expected), "IP": 40, "BB": 12, "SO": 38})
    dataset = apply_update(tt.load_dataset(), update)
    rows = dataset.get_table("pitching").filter(season=2026)
    assert dict(rows.select("name", "player_id").rows()) == expected
    assert find_player(dataset, "Matt Boyd") == find_player(dataset, "Matthew Boyd") == "boydma01"


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("Joshua Palacios", {}, "palacjo01"),
        ("Steve Kwan", {"Team": "CLE"}, "kwanst01"),
        ("S. Kwan", {"Age": 28}, "kwanst01"),
        ("Steve Kwan", {}, "steve-kwan"),
        ("Sam Kwan", {"Team": "CLE"}, "sam-kwan"),
        ("Joshua Palacios", {"Age": 21}, "joshua-palacios"),
        ("Michael Z. Taylor", {}, "michael-z-taylor"),
        ("Julio Martinez", {"Age": 22}, "julio-martinez"),
    ],
)
def test_inexact_name_needs_evidence(name, columns, expected):
    assert match_rows(Name=[name], **columns)[0] == [expected]


def test_variant_does_not_take_an_exactly_matched_player():
    player_ids, _ = match_rows(Name=["Steven Kwan", "Steve Kwan"], Team="CLE")
    assert player_ids == ["kwanst01", "steve-kwan"]


@pytest.mark.parametrize("season", [2019, 2025, 2026])
def test_ages_imply_the_season(season):
    # Kelly and Happ were born after June 30.
    ages = [season - year for year in (1995, 1995, 1992)]
    player_ids, notes = match_rows(Name=["Carson Kelly", "Ian Happ", "Aaron Judge"], Age=ages)
    assert player_ids == ["kellyca02", "happia01", "judgeaa01"]
    assert (f'update="{season}=' in notes) == (season != 2026)


@pytest.mark.parametrize("columns", [{}, {"player_id": "alonspe01"}, {"bbref_id": "alonspe01"}])
def test_debutant_of_a_replaced_season_keeps_his_identifier(columns):
    assert match_rows(Name=["Pete Alonso"], Season=2019, **columns)[0] == ["alonspe01"]


def test_extra_columns_are_kept():
    update = pl.DataFrame({"Name": ["Steven Kwan"], "wOBA": 0.35, "xwOBA": 0.33} | COUNTS)
    rows = apply_update(tt.load_dataset(), update).get_table("batting").filter(season=2026)
    assert rows.select("reported_woba", "xwoba").rows() == [(0.35, 0.33)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Kiké Hernández", "hernaen02"), ("Aaron Judge NYY - OF", "judgeaa01")],
)
def test_nickname_and_decorated_name_match(name, expected):
    assert match_rows(Name=[name])[0] == [expected]


def test_ages_of_a_later_date_match_and_are_corrected():
    names = ["Carson Kelly", "Ian Happ", "Aaron Judge", "Steven Kwan", "Batter 1"]
    update = pl.DataFrame({"Name": names, "Season": 2023, "Age": [30, 29, 33, 27, 25]} | COUNTS)
    rows = apply_update(tt.load_dataset(), update).get_table("batting").filter(season=2023)
    assert rows["player_id"].to_list()[:4] == ["kellyca02", "happia01", "judgeaa01", "kwanst01"]
    assert rows["age"].to_list() == [28, 28, 31, 25, 23]


def test_rotowire_file_matches(shared_directory):
    path = shared_directory / "samples/set2/rotowire_batting_2023.csv"
    rows = apply_update(tt.load_dataset(), {2023: path}).get_table("batting").filter(season=2023)
    known = tt.load_dataset().get_table("batting").filter(season=2023)
    assert rows["player_id"].is_in(known["player_id"].implode()).mean() > 0.99


@pytest.mark.parametrize("columns", [{}, {"Team": "NYY", "Pos": "SS"}])
def test_namesake_in_another_role_is_ambiguous(columns):
    player_ids, notes = match_rows(Name=["Tarik Skubal"], **columns)
    assert player_ids == ["tarik-skubal"]
    assert "Ambiguous" in notes


def test_other_team_is_listed_only_for_the_player_concerned():
    update = pl.DataFrame({"Name": ["Steven Kwan", "Batter 1"], "Team": "SF"} | COUNTS)
    dataset = apply_update(tt.load_dataset(), update)
    rows = dataset.get_table("batting").filter(season=2026)
    assert rows.select("player_id", "team", "league").row(0) == ("kwanst01", "SFN", "NL")
    notes = " ".join(tt.get_player_summary("Steven Kwan", data=dataset).notes)
    assert "the team differs: Steven Kwan." in notes
    assert "Batter 1" not in notes
    assert "Kwan" not in " ".join(dataset.select_player_notes("judgeaa01").notes)


@pytest.mark.parametrize("columns", [{}, {"Pos": "OF"}])
def test_player_keeps_his_position_and_team(columns):
    update = pl.DataFrame({"Name": ["Aaron Judge"]} | columns | COUNTS)
    rows = apply_update(tt.load_dataset(), update).get_table("batting").filter(season=2026)
    assert rows.select("position", "team", "league").rows() == [("RF", "NYA", "AL")]


@pytest.mark.parametrize("column", ["MLBAMID", "IDfg", "PlayerId"])
def test_numeric_identifier_tells_namesakes_apart(column):
    builtin = tt.load_dataset()
    identifier = pl.when(player_id="muncyma02").then(pl.lit("123456"))
    people = builtin.get_table("people").with_columns(mlbam_id=identifier, fangraphs_id=identifier)
    history = replace(builtin, loaders={**builtin.loaders, "people": lambda: people})
    dataset = apply_update(history, pl.DataFrame({"Name": ["Max Muncy"], column: 123456} | COUNTS))
    assert dataset.get_table("batting").filter(season=2026)["player_id"].to_list() == ["muncyma02"]
