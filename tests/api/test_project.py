from functools import cache

import numpy as np
import polars as pl
import pytest
from careers import build_dataset, simulate_careers, truncate_seasons
from polars.testing import assert_frame_equal

from truetalent.api.project_season import project_season
from truetalent.data.row_filter import RowFilter
from truetalent.errors import InputError, InsufficientDataError
from truetalent.providers.lahman import load_builtin_dataset
from truetalent.roles import COUNTS, PLAY_COUNTS, PLAYING_TIME
from truetalent.stats.parks import derive_park_factors
from truetalent.value.projected_rows import ProjectionOptions, project_rows
from truetalent.value.war.projected_war import add_projected_war

LAHMAN = load_builtin_dataset()
CASES = [(role, method) for role in COUNTS for method in ("multi-season", "marcel")]


@cache
def project_2019(role, method="multi-season"):
    return project_season(season=2019, role=role, method=method).to_polars()


def assert_rows_satisfy(rows, *conditions):
    for condition in conditions:
        assert rows.filter(~condition.fill_null(False)).is_empty(), str(condition)


@pytest.mark.parametrize(("role", "method"), CASES)
def test_later_seasons_change_nothing(role, method):
    rows = project_season(data=truncate_seasons(LAHMAN, 2018), role=role, method=method)
    assert_frame_equal(rows.to_polars(), project_2019(role, method), rel_tol=1e-9)


@pytest.mark.parametrize(("role", "method"), CASES)
def test_every_recent_player_has_a_consistent_line(role, method):
    rows, x = project_2019(role, method), pl.col
    time = x("pa" if role == "batting" else "outs")
    recent = LAHMAN.get_table(role).filter(x("season").is_between(2016, 2018), time > 0)
    assert set(recent["player_id"]) <= set(rows["player_id"])
    assert rows["player_id"].is_unique().all()
    stats = [name.removesuffix("_lower") for name in rows.columns if name.endswith("_lower")]
    assert_rows_satisfy(
        rows,
        time >= 1,
        *(x(name) >= 0 for name in COUNTS[role] if name not in PLAY_COUNTS),
        *(
            x(name).is_between(x(f"{name}_lower"), x(f"{name}_upper"))
            for name in stats
            if name != "era_plus"
        ),
        x("hr") <= x("h"),
        x("ibb") <= x("bb"),
    )
    if role == "batting":
        assert_rows_satisfy(
            rows,
            (x("avg") - x("h") / x("ab")).abs() < 1e-12,
            (pl.sum_horizontal("ab", "bb", "hbp", "sf", "sh") / x("pa")).is_between(0.99, 1 + 1e-9),
            x("doubles") + x("triples") + x("hr") <= x("h"),
            x("g") <= 163,
        )
    else:
        assert_rows_satisfy(
            rows,
            (x("era") - 27 * x("er") / x("outs")).abs() < 1e-9,
            x("er") <= x("r"),
            x("fip_lower") >= 0,
            x("k_per_9_upper") <= 27,
            (3 * x("ip") - x("outs")).abs() < 1e-9,
            # ERA+ has no upper bound where the ERA may be 0.
            (x("era_plus_upper") >= x("era_plus")).fill_null(x("era_lower") == 0),
            x("era_plus_lower") <= x("era_plus"),
            x("gs") <= x("g"),
        )


@pytest.mark.parametrize("role", COUNTS)
def test_league_totals_match_those_of_the_returning_players(role):
    rows = project_2019(role)
    actual = LAHMAN.get_table(role).filter(season=2019).join(rows, on="player_id", how="semi")
    names = ("pa", "h", "r", "rbi", "sb", "g") if role == "batting" else ("outs", "w", "sv", "gs")
    expected = actual.filter(pl.col(names[0]) > 0).select(names).sum().row(0)
    assert rows.select(names).sum().row(0) == pytest.approx(expected, rel=0.15)


def test_few_players_get_the_same_rows():
    player_ids = ["troutmi01", "ohtansh01"]
    actual = project_rows(
        LAHMAN, "batting", 2019, ProjectionOptions(), RowFilter(), player_ids
    ).rows
    expected = project_2019("batting").filter(pl.col("player_id").is_in(player_ids))
    assert_frame_equal(actual.select(expected.columns), expected, check_row_order=False)


def test_fixed_playing_time_keeps_rates_and_narrows_intervals():
    short, long = (
        project_season(season=2019, innings=innings, sort="player_id").to_polars()
        for innings in (40, 180)
    )
    assert long["outs"].to_numpy() == pytest.approx(540)
    assert (long["outs_lower"] == long["outs_upper"]).all()
    assert long["fip"].to_numpy() == pytest.approx(short["fip"].to_numpy())
    assert ((long["fip_upper"] - long["fip_lower"]) < short["fip_upper"] - short["fip_lower"]).all()


def test_marcel_serves_before_the_first_parameter_set():
    result = project_season(season="1900-1901")
    assert result.method == "marcel, multi-season"
    assert "Marcel replaces the multi-season method in 1900" in result.format_text()
    with pytest.raises(InsufficientDataError, match='method="marcel"'):
        project_season(season=1900, method="multi-season")


def test_season_after_a_short_one_has_a_full_schedule():
    assert 550 < project_season(season=2021).to_polars()["pa"].max() < 720


@pytest.mark.parametrize("player_count", [1, 12, 100])
@pytest.mark.parametrize("has_season", [True, False])
def test_file_without_ages_positions_or_history(player_count, has_season):
    lines = simulate_careers(0, player_count, season_count=1)[0]
    result = project_season(data=lines if has_season else lines.drop("season"))
    rows = result.to_polars()
    assert result.method == ("multi-season" if player_count == 100 else "marcel")
    assert rows["season"].unique().to_list() == [2020 if has_season else None]
    assert np.isfinite(rows.select("pa", "woba", "woba_lower").to_numpy()).all()
    assert rows["rbi"].count() == rows["hbp"].count() == 0


@pytest.mark.parametrize(
    ("role", "leagues", "first_season"),
    [("batting", ["NL"], 2016), ("batting", ["AL", "NL"], 2018), ("pitching", ["AL", "NL"], 2018)],
)
def test_playing_time_follows_the_turnover_of_the_league(role, leagues, first_season):
    lines = LAHMAN.get_table(role).filter(pl.col("league").is_in(leagues))
    history = lines.filter(pl.col("season").is_between(first_season, 2018))
    rows, name = project_season(data=history, role=role).to_polars(), PLAYING_TIME[role]
    actual = lines.filter(season=2019).join(rows, on="player_id", how="semi")
    assert rows[name].sum() == pytest.approx(actual[name].sum(), rel=0.05)


def test_update_moves_the_rate_partway_and_covers_the_remainder():
    hot_start = pl.DataFrame(
        {"name": ["Mike Trout"], "g": 40, "pa": 180, "ab": 150, "h": 62, "doubles": 12}
    ).with_columns(triples=1, hr=18, bb=30, so=25, season=2019)
    rows = project_season(update=hot_start).to_polars()
    before, after = (
        frame.row(by_predicate=pl.col("name") == "Mike Trout", named=True)
        for frame in (project_2019("batting"), rows)
    )
    assert after["season"] == 2019
    assert before["avg"] + 0.005 < after["avg"] < (before["avg"] + 62 / 150) / 2
    assert 380 < after["pa"] < 560
    # A file of one player says nothing of the others.
    others = rows.join(project_2019("batting"), on="player_id").filter(pl.col("pa_right") > 300)
    assert (others["pa"] / others["pa_right"]).median() == pytest.approx(122 / 163, abs=0.02)
    assert (others["woba"] - others["woba_right"]).abs().median() < 0.003


def test_ageing_curves_have_the_known_shape(tmp_path):
    result = project_season(ageing=True)
    curves = result.to_polars().rows_by_key("age", named=True, unique=True)
    assert curves[27]["hr"] == pytest.approx(1)
    assert max(curves[22]["hr"], curves[37]["hr"]) < 0.95
    assert curves[22]["triple"] > 1.1 > 0.9 > curves[35]["triple"]
    assert len(result.plot(tmp_path / "ageing.png").axes) == 6


def test_ageing_needs_ages():
    with pytest.raises(InsufficientDataError, match="needs ages"):
        project_season(data=build_dataset(batting=simulate_careers(0, 60)[0]), ageing=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"season": 1871}, "needs the season before"),
        ({"season": 2030}, "covers 1871-2025"),
        ({"pa": 600, "role": "pitching"}, "`pa` does not apply to pitchers"),
        ({"innings": -1}, "`innings` must be above 0"),
        ({"method": "steamer"}, "Unknown method"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(InputError, match=message):
        project_season(**options)


@pytest.mark.parametrize("role", COUNTS)
@pytest.mark.parametrize("method", ["multi-season", "marcel"])
def test_every_method_has_the_same_war_formula(role, method):
    rows, (projection,) = project_rows(LAHMAN, role, 2019, ProjectionOptions(method), RowFilter())
    assert rows["war"].equals(add_projected_war(LAHMAN, role, projection.lines)["war"])


def test_marcel_has_the_park_factors_of_the_whole_dataset():
    (projection,) = project_rows(
        LAHMAN, "batting", 2019, ProjectionOptions("marcel"), RowFilter()
    ).projections
    expected = derive_park_factors(LAHMAN).filter(season=2018, team="COL")["park_factor"].item()
    actual = projection.lines.filter(team="COL")["park_factor"].to_numpy()
    assert actual == pytest.approx(1 + 0.7 * (expected - 1))


def test_best_young_starter_has_an_established_starter_workload():
    rows = project_season(player=["Paul Skenes", "Logan Webb"], sort="name").to_polars()
    webb_outs, skenes_outs = rows["outs"]
    assert 0.8 * webb_outs < skenes_outs < webb_outs


def test_pitcher_position_implies_pitching():
    assert "fip" in project_season(position="P", method="marcel").to_polars().columns


@pytest.mark.parametrize("player_count", [1, 3, 60])
@pytest.mark.parametrize("home_runs", [0, 60])
def test_league_of_one_outcome_has_intervals_of_positive_width(player_count, home_runs):
    lines = pl.DataFrame({"name": [f"Batter {i}" for i in range(player_count)]}).with_columns(
        ab=60, h=home_runs, doubles=0, triples=0, hr=home_runs, bb=0, so=0, season=2024
    )
    result = project_season(data=lines)
    assert_rows_satisfy(
        result.to_polars(),
        *(pl.col(f"{name}_upper") - pl.col(f"{name}_lower") > 0.001 for name in ("woba", "avg")),
    )
    assert result.population.startswith("1 batter of") == (player_count == 1)


def test_pitching_file_with_only_innings_and_earned_runs():
    lines = pl.DataFrame(
        {"name": ["Pitcher 1", "Pitcher 2"], "ip": [180, 150], "er": [60, 80]},
    )
    rows = project_season(data=lines, role="pitching").to_polars()
    assert rows["name"].to_list() == ["Pitcher 1", "Pitcher 2"]
    poisson_margin = 1.2816 * pl.col("era") / pl.col("er").sqrt()
    assert_rows_satisfy(
        rows,
        pl.col("era").is_between(3, 4.8),
        # Runs cluster and talent is uncertain, so the interval exceeds a Poisson count's.
        ((pl.col("era_upper") - pl.col("era")) / poisson_margin).is_between(1.4, 2.5),
    )


@pytest.mark.parametrize("team_count", [30, 60])
def test_team_totals_keep_their_playing_time(team_count):
    lines = simulate_careers(0, team_count, season_count=1)[0].with_columns(
        pl.col("pa", "ab", "h", "doubles", "triples", "hr", "bb", "so") * 12
    )
    rows = project_season(data=lines, sort="player_id").to_polars()
    assert rows["pa"].to_numpy() == pytest.approx(lines["pa"].to_numpy())


def test_reported_woba_is_projected_without_its_counts():
    lines = pl.DataFrame({"name": ["Batter 1", "Batter 2"], "pa": 600, "woba": [0.4, 0.24]})
    row = project_season(data=lines, stat="woba").to_polars().row(0, named=True)
    assert row["woba"] == pytest.approx((5 * 600 * 0.4 + 1200 * 0.32) / (5 * 600 + 1200))
    assert 0.07 < row["woba_upper"] - row["woba_lower"] < 0.11


@pytest.mark.parametrize(
    ("name", "role", "counts", "stat"),
    [
        ("Mike Trout", "batting", {"ab": 300, "h": 88, "hr": 22}, "hr_pct"),
        ("Joey Gallo", "batting", {"ab": 300, "h": 64}, "avg"),
        ("Jose Altuve", "batting", {"ab": 300, "h": 92}, "avg"),
        ("Mike Trout", "batting", {"pa": 300, "so": 60, "bb": 54}, "woba"),
        ("Chris Sale", "pitching", {"ip": 90, "so": 120}, "k_pct"),
    ],
)
def test_partial_update_at_the_projected_pace_keeps_the_projection(name, role, counts, stat):
    update = pl.DataFrame({"name": [name], "season": 2019, **counts})
    result = project_season(update=update, role=role, player=name)
    assert result.method == "multi-season"
    expected = project_2019(role).filter(name=name)[stat].item()
    assert result.to_polars()[stat].item() == pytest.approx(expected, rel=0.04)
