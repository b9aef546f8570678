from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from careers import simulate_careers

from truetalent.api.project_season import project_season
from truetalent.api.run_backtest import run_backtest
from truetalent.errors import InputError, InsufficientDataError
from truetalent.presentation.results.backtest_result import present_backtests
from truetalent.projection.backtest import walk_forward
from truetalent.providers.lahman import load_builtin_dataset

LINES = simulate_careers(1, spread=0.35)[0]


def get_score(result, **keys):
    return result.to_polars().filter(**keys).row(0, named=True)


def compute_woba(lines):
    x = {name: lines[name].to_numpy() for name in ("ab", "h", "doubles", "triples", "hr", "bb")}
    extra_bases = 0.37 * x["doubles"] + 0.7 * x["triples"] + 1.15 * x["hr"]
    return (0.69 * x["bb"] + 0.88 * x["h"] + extra_bases) / (x["ab"] + x["bb"])


@pytest.fixture(scope="module")
def projected():
    return project_season(data=LINES, season=2024, sort="player_id").to_polars()


def test_rmse_equals_a_direct_computation(projected):
    actual = LINES.filter(season=2024)
    errors = compute_woba(actual) - compute_woba(projected)
    expected = np.sqrt(np.cov(errors, aweights=actual["pa"], ddof=0))
    result = run_backtest(data=LINES, season=2024)
    assert get_score(result, stat="woba", system="multi-season")["rmse"] == pytest.approx(expected)
    expected = np.sqrt(((projected["pa"] - actual["pa"]) ** 2).mean())
    assert get_score(result, stat="pa", system="multi-season")["rmse"] == pytest.approx(expected)


def test_site_export_is_scored_on_the_same_players(projected, tmp_path):
    path = tmp_path / "site.csv"
    projected.head(100).select("name", "pa", "ab", "h", "doubles", "triples", "hr", "bb").write_csv(
        path
    )
    result = run_backtest(data=LINES, season=2024, projections=path)
    assert result.to_polars()["player_count"].to_list() == [100] * 4
    expected = get_score(result, system="multi-season")["rmse"]
    assert get_score(result, system="site")["rmse"] == pytest.approx(expected)
    with pytest.raises(InputError, match="no season column"):
        run_backtest(data=LINES, projections=path)


def test_scores_by_season_and_chart(tmp_path):
    result = run_backtest(data=LINES, by_season=True)
    seasons = result.to_polars().filter(stat="woba", system="marcel")["season"]
    assert seasons.to_list() == list(range(2020, 2025))
    assert len(result.plot(tmp_path / "calibration.png").axes) == 2


def test_seasons_without_outcomes_are_refused():
    with pytest.raises(InputError, match="no outcomes for 2025"):
        run_backtest(data=LINES, season=2025)
    with pytest.raises(InsufficientDataError, match="two consecutive seasons"):
        run_backtest(data=LINES.filter(season=2024))


@pytest.fixture(scope="module")
def recent_backtests():
    names = {"batting": "woba pa hr r rbi sb", "pitching": "fip innings so w sv"}
    lahman = load_builtin_dataset()
    return [walk_forward(lahman, role, "2015-2025", [], names[role].split(), 0.8) for role in names]


def select_full_seasons(backtest):
    return replace(backtest, rows=backtest.rows.filter(~pl.col("season").is_in([2015, 2020, 2021])))


def test_intervals_cover_the_counts_of_regulars(recent_backtests):
    for backtest, minimum in zip(recent_backtests, (400, 100), strict=True):
        rows = select_full_seasons(backtest).rows.filter(
            "is_count", pl.col("expected_time") >= minimum, pl.col("stat") != "sv"
        )
        coverage = rows.group_by("system", "stat").agg(pl.mean("is_covered"))
        assert coverage["is_covered"].is_between(0.75, 0.86).all(), coverage


def test_accuracy_on_recent_seasons(recent_backtests):
    result = present_backtests(
        recent_backtests, None, 0.8, by=None, by_season=False, has_external=False
    )
    for stat, limit in (("woba", 0.965), ("fip", 0.973)):
        assert get_score(result, stat=stat, system="multi-season")["marcel_ratio"] < limit
    for stat, limit in (("pa", 135), ("innings", 33)):
        assert get_score(result, stat=stat, system="multi-season")["rmse"] < limit
    for bands in result.fits.values():
        assert bands["coverage"].is_between(0.77, 0.83).all()


def test_published_scores_are_reproduced(shared_directory):
    path = shared_directory / "published/projections.csv"
    published = pl.read_csv(path).filter(system="Steamer", role="batting")
    result = run_backtest(projections=published)
    score = get_score(result, system="Steamer")
    assert get_score(result, system="blend with Steamer")["rmse"] < min(
        score["rmse"], get_score(result, system="multi-season")["rmse"]
    )
    assert score["player_count"] == pytest.approx(5549, abs=5)
    assert score["rmse"] == pytest.approx(0.03545, abs=2e-5)
    assert score["marcel_ratio"] == pytest.approx(0.958, abs=0.002)


def test_stat_selects_the_role_and_method_selects_the_system():
    rows = run_backtest(season=2019, stat="FIP", method="marcel").to_polars()
    assert rows.select("role", "system").unique().rows() == [("pitching", "marcel")]
    with pytest.raises(InputError, match="era is not a batting stat"):
        run_backtest(stat="era", role="batting")


def test_scorecard_equals_a_direct_computation(projected):
    result = run_backtest(data=LINES, season=2024, stat="all")
    actual = LINES.filter(season=2024)
    assert {"obp", "doubles", "pa"} <= set(result.to_polars()["stat"])
    assert "rbi" not in result.to_polars()["stat"]
    score, errors = (
        get_score(result, stat="hr", system="multi-season"),
        projected["hr"] - actual["hr"],
    )
    assert score["bias"] == pytest.approx(errors.mean())
    assert score["rmse"] == pytest.approx((errors**2).mean() ** 0.5)
    is_covered = (projected["hr_lower"] <= actual["hr"]) & (actual["hr"] <= projected["hr_upper"])
    assert score["coverage"] == pytest.approx(is_covered.mean())
    expected = np.average(projected["avg"] - actual["h"] / actual["ab"], weights=actual["pa"])
    assert get_score(result, stat="avg", system="multi-season")["bias"] == pytest.approx(expected)


def test_groups_partition_the_players(tmp_path):
    result = run_backtest(data=LINES, season=2024, stat="hr", by="quality", method="marcel")
    rows = result.to_polars()
    assert rows["group"].gather([0, -1]).to_list() == ["worst", "best"]
    assert rows["player_count"].sum() == LINES.filter(season=2024).height
    assert rows["actual_mean"][0] < rows["actual_mean"][-1]
    assert len(result.plot(tmp_path / "errors.png").axes) == 1
    with pytest.raises(InsufficientDataError, match="needs the age"):
        run_backtest(data=LINES, season=2024, by="age")
