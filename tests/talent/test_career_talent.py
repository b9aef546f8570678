import numpy as np
import polars as pl
import pytest
from careers import build_dataset, simulate_careers, truncate_seasons

import truetalent as tt

JUDGE = "Aaron Judge"


def get_row(result):
    return result.to_polars().row(0, named=True)


@pytest.fixture(scope="module")
def league():
    batting, true_rates = simulate_careers(0)
    return build_dataset(batting=batting), batting.with_columns(true=true_rates[:, 2:].sum(axis=1))


def test_career_intervals_cover_the_true_career_rate(league):
    dataset, batting = league
    expected = batting.group_by("player_id").agg(pl.col("true").dot("pa") / pl.sum("pa"))
    careers = tt.estimate_talent(data=dataset, stat="obp", career=True).to_polars()
    rows = careers.join(expected, on="player_id")
    assert rows["season_count"].to_list() == [6] * 300
    assert 0.74 < rows["true"].is_between(rows["lower"], rows["upper"]).mean() < 0.86


def test_peak_of_one_season_is_the_best_seasons_row(league):
    seasons = tt.estimate_talent(data=league[0], season="2019-2024").to_polars()
    peaks = tt.estimate_talent(data=league[0], peak=1).to_polars()
    expected = seasons.unique("player_id", keep="first", maintain_order=True)
    names = ["season", "observed", "estimate", "lower", "upper"]
    assert peaks.select(names).to_numpy() == pytest.approx(expected.select(names).to_numpy())


def test_observed_peak_is_the_best_window(league):
    dataset, batting = league
    windows = batting.sort("season").select(
        "player_id",
        avg=(pl.col("h").rolling_sum(3) / pl.col("ab").rolling_sum(3)).over("player_id"),
    )
    expected = windows.group_by("player_id").max().sort("player_id")["avg"]
    actual = tt.load_stats(data=dataset, stat="avg", peak=3).to_polars().sort("player_id")
    assert actual["avg"].to_numpy() == pytest.approx(expected.to_numpy())


def test_career_lines_are_the_published_ones():
    rows = tt.load_stats(career=True, position="C", season="1960-1977").to_polars()
    assert rows.filter(name="Joe Torre").select("h", "hr", "season_count").row(0) == (2342, 252, 18)
    rivera = get_row(tt.load_stats(career=True, player="Mariano Rivera", season="1995-2013"))
    assert (rivera["sv"], round(rivera["era"], 2)) == (652, 2.21)


def test_a_long_career_has_little_luck():
    row = get_row(tt.estimate_talent(player=JUDGE, career=True, season="2016-2025"))
    assert abs(row["luck"]) < 2 * 0.5 / np.sqrt(row["trials"])


@pytest.mark.parametrize("stat", ["obp", "sb_pct", "era"])
def test_only_look_ahead_uses_later_seasons(stat):
    earlier = truncate_seasons(tt.load_dataset(), 2022)
    default, restricted, expected = (
        tt.estimate_talent(stat=stat, season=2022, **options).to_polars().sort("player_id")
        for options in ({}, {"look_ahead": False}, {"data": earlier})
    )
    assert restricted["estimate"].to_numpy() == pytest.approx(expected["estimate"].to_numpy())
    assert (default["estimate"] - expected["estimate"]).abs().mean() > 0.002
