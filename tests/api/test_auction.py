import pickle
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import truetalent as tt


@cache
def get_default_auction():
    return tt.compute_auction_values(season=2025)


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
    rows = tt.compute_auction_values(season=2025, position="MI", team="Dodgers").to_polars()
    everyone = get_default_auction().to_polars()
    assert "bettsmo01" in rows["player_id"]
    assert_frame_equal(rows, everyone.join(rows, on="player_id", how="semi"), check_row_order=False)


def test_workbook_is_a_draft_sheet_with_every_row(tmp_path):
    result = pickle.loads(pickle.dumps(get_default_auction()))
    result.write(tmp_path / "draft.xlsx")
    sheets = pl.read_excel(tmp_path / "draft.xlsx", sheet_id=0, infer_schema_length=None)
    assert list(sheets) == ["Draft", "Hitters", "Pitchers", "Positions", "Notes", "All rows"]
    assert sheets["Draft"]["$"].to_list() == pytest.approx(result.frame["dollars"][:345])
    assert "Bobby Witt Jr." in sheets["Positions"]["SS"]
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
        tt.compute_auction_values(**options)


# Two seasons of a league, which a blend of weight 1 replaces with these lines.
BATTERS = pl.DataFrame(
    [
        ("Batter 1", "C", 30, 0),
        ("Batter 2", "C/1B", 26, 10),
        ("Batter 3", "C", 10, 0),
        ("Batter 4", "1B", 40, 10),
        ("Batter 5", "1B", 20, 0),
        ("Batter 6", "C", 5, 0),
        ("Batter 7", "1B", 15, 0),
    ],
    ["name", "position", "hr", "sb"],
    orient="row",
).with_columns(pa=600, ab=540, h=150, doubles=30, triples=2, bb=55, so=100)
PITCHERS = pl.DataFrame(
    [
        ("Pitcher 1", 200, 30, 30, 0),
        ("Pitcher 2", 150, 30, 30, 0),
        ("Pitcher 3", 120, 30, 30, 0),
        ("Pitcher 4", 80, 60, 0, 30),
        ("Pitcher 5", 70, 60, 0, 10),
        ("Pitcher 6", 60, 60, 0, 0),
        ("Batter 4", 180, 30, 30, 0),
    ],
    ["name", "so", "g", "gs", "sv"],
    orient="row",
).with_columns(ip=150, h=140, hr=15, bb=40, er=60)


def price_small_league(**options):
    tables = [BATTERS, PITCHERS]
    result = tt.compute_auction_values(
        data={2025: tables}, blend=tables, blend_weight=1, teams=2, **options
    )
    return dict(result.to_polars().select("name", "dollars").rows())


def test_small_points_league_solved_by_hand():
    # Batters score 30, 36, 10, 50, 20, 5 and 15. Catchers 1 and 2 and first basemen 4 and 5 are
    # drafted. Batter 2 could displace Batter 5, so both slots have a level of 20. The surpluses
    # of 10, 16, 30 and 0 share $116 - $4.
    batters = {1: 21, 2: 33, 3: -20, 4: 61, 5: 1, 6: -30, 7: -10}
    # Starters score 200, 150 and 120, and relievers 140, 90 and 60: the levels are 150 and 90.
    # Surpluses of 50 and 50, and Batter 4's 30, share $30 - $4.
    pitchers = {1: 11, 2: 1, 3: -6, 4: 11, 5: 1, 6: -6}
    expected = {f"Batter {n}": dollars for n, dollars in batters.items()}
    expected |= {f"Pitcher {n}": dollars for n, dollars in pitchers.items()}
    expected["Batter 4"] += 6
    options = {"roster": "C=1,1B=1,SP=1,RP=1", "budget": 73, "hitter_share": 116 / 146}
    assert price_small_league(points="hr=1,sb=1,so=1,sv=2", **options) == pytest.approx(expected)


def test_small_rotisserie_league_solved_by_hand():
    # The four drafted have 30, 26, 40 and 20 HR, with a variance of 53, and steals with an SD of 5.
    surpluses = {1: 10 / 53**0.5, 2: 6 / 53**0.5 + 2, 4: 20 / 53**0.5 + 2, 5: 0}
    prices = price_small_league(roster={"UTIL": 2}, budget=52, categories="hr,sb")
    for number, surplus in surpluses.items():
        expected = 1 + 100 * surplus / sum(surpluses.values())
        assert prices[f"Batter {number}"] == pytest.approx(expected)
