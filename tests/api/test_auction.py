import pickle
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.api.compute_auction_values import compute_auction_values


@cache
def get_default_auction():
    return compute_auction_values(season=2025)


def test_drafted_players_fill_the_roster_and_spend_the_budget():
    rows = get_default_auction().to_polars()
    assert rows.columns[:6] == ["player_id", "name", "team", "position", "dollars", "hr_dollars"]
    assert rows["player_id"].is_unique().all()
    drafted = rows.drop_nulls("slot")
    assert_frame_equal(drafted, rows.filter(pl.col("dollars") > 0))
    assert (drafted.height, drafted["dollars"].min()) == (276, 1)
    assert drafted["dollars"].sum() == pytest.approx(3120)
    assert dict(drafted["slot"].value_counts().rows())["C"] == 24
    assert drafted.filter(slot="C")["position"].str.contains(r"\bC\b").all()
    parts = rows.select(pl.sum_horizontal("^.+_dollars$")).to_series()
    assert parts.to_numpy() == pytest.approx(rows["dollars"].to_numpy())
    assert rows["dollars"].is_between(rows["dollars_lower"], rows["dollars_upper"]).all()


def test_eligibility_is_twenty_games_in_the_season_before():
    positions = dict(get_default_auction().to_polars().select("player_id", "position").rows())
    assert [positions[key] for key in ("bettsmo01", "perezsa02", "claseem01", "skubata01")] == [
        *("SS/OF", "C/1B", "RP", "SP")
    ]


def test_filters_change_no_price():
    rows = compute_auction_values(season=2025, position="MI", team="Dodgers").to_polars()
    everyone = get_default_auction().to_polars()
    assert "bettsmo01" in rows["player_id"]
    assert_frame_equal(rows, everyone.join(rows, on="player_id", how="semi"), check_row_order=False)


def test_workbook_is_a_draft_sheet_with_every_row(tmp_path):
    result = pickle.loads(pickle.dumps(get_default_auction()))
    result.write(tmp_path / "draft.xlsx")
    sheets = pl.read_excel(tmp_path / "draft.xlsx", sheet_id=0, infer_schema_length=None)
    assert list(sheets) == ["Draft", "Hitters", "Pitchers", "Positions", "Notes", "All rows"]
    assert sheets["Draft"]["Player"].to_list() == result.frame["name"][:345].to_list()
    assert sheets["All rows"]["dollars"].to_list() == pytest.approx(result.frame["dollars"])
    assert all(axes.has_data() for axes in result.plot().axes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roster": "C=40"}, "480 C slots, but"),
        ({"roster": "XX=1"}, "unknown slot 'XX'"),
        ({"roster": "C=1.5"}, "C=1.5"),
        ({"roster": "C"}, "NAME=NUMBER"),
        ({"roster": "C=1", "categories": "sv"}, "no pitching slot"),
        ({"budget": 22}, "less than \\$1"),
        ({"teams": 0}, "`teams`"),
        ({"hitter_share": 1.0}, "`hitter_share` must be from"),
        ({"categories": "hr,qs"}, "'qs', which is not"),
        ({"points": "avg=1"}, "not a projected count"),
        ({"points": "hr=nan"}, "NAME=NUMBER"),
        ({"points": "hr=4,hr=1"}, "batting hr twice"),
        ({"points": "hr=4", "categories": "hr"}, "does not apply"),
    ],
)
def test_impossible_league_is_named(options, message):
    with pytest.raises(tt.InputError, match=message):
        compute_auction_values(**options)
