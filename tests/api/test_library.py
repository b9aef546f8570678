"""The API as an analyst uses it."""

import inspect
import pickle
import re
from functools import partial

import matplotlib.figure
import polars as pl
import pytest
from leagues import simulate_league
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.providers.recognition.aliases import count_known_headers

LINES = simulate_league(0, 60)[0].with_columns(team=pl.format("Team {}", pl.row_index() // 10))
CALLS = {
    "stats": lambda: tt.load_stats(data=LINES),
    "talent": lambda: tt.estimate_talent(data=LINES, stat=["obp", "slg"]),
    "spread": lambda: tt.estimate_spread(data=LINES),
    "teams": tt.estimate_team_talent,
    "simulate": lambda: tt.simulate_season("Batter 1", data=LINES),
    "replacement": lambda: tt.estimate_replacement_level(data=LINES),
    "war": lambda: tt.compute_war(data=LINES),
    "project": lambda: tt.project_season(data=LINES, stat="obp,slg"),
    "ageing": lambda: tt.project_season(ageing=True),
    "auction": tt.compute_auction_values,
    "backtest": lambda: tt.run_backtest(season=2019, role="batting"),
    "player": lambda: tt.get_player_summary("Batter 1", data=LINES),
    "compare": lambda: tt.compare_players("Batter 1", "Batter 2", data=LINES, stat=["avg", "iso"]),
    "shrink": lambda: tt.shrink_rates(LINES, successes="h", trials="ab"),
}


def list_public_callables():
    for name in tt.__all__:
        value = getattr(tt, name)
        if inspect.isfunction(value):
            yield value
        elif inspect.isclass(value) and not issubclass(value, Exception):
            yield value
            methods = inspect.getmembers(value, inspect.isfunction)
            yield from (method for key, method in methods if not key.startswith("_"))


@pytest.mark.parametrize("name", CALLS)
def test_result_is_pickled_and_drawn_on_given_axes(name):
    expected = CALLS[name]()
    actual = pickle.loads(pickle.dumps(expected))
    assert actual.format_text() == expected.format_text()
    figure = matplotlib.figure.Figure(figsize=(12, 5))
    own, other = figure.subplots(1, 2)
    assert actual.plot(ax=own) is figure
    assert all(axes.has_data() for axes in own.child_axes or [own])
    assert (figure.axes, figure.texts, tuple(figure.get_size_inches())) == (
        [own, other],
        [],
        (12, 5),
    )
    assert not other.has_data()


@pytest.mark.parametrize(
    "value", list(list_public_callables()), ids=lambda value: value.__qualname__
)
def test_every_public_parameter_is_documented(value):
    text = inspect.getdoc(value) or ""
    names = set(inspect.signature(value).parameters) - {"self", "cls"}
    assert text
    assert [name for name in names if not re.search(rf"`{name}`|\b{name}:", text)] == []


def test_several_stats_equal_each_alone():
    rows = tt.estimate_talent(season=2019, stat=["obp", "wRC+"]).to_polars()
    assert_frame_equal(
        rows,
        pl.concat(tt.estimate_talent(season=2019, stat=s).to_polars() for s in ("obp", "wrc_plus")),
    )


def test_result_is_data():
    options = {"stat": "obp", "method": "beta-binomial"}
    actual = tt.estimate_talent(data=tt.load_stats(season=2019), **options).to_polars()
    expected = tt.estimate_talent(season=2019, **options).to_polars()
    assert_frame_equal(actual.drop("park_factor"), expected.drop("park_factor"))
    scores = tt.run_backtest(season=2019, projections=tt.project_season(season=2019)).to_polars()
    assert scores.filter(system="projections")["rmse"].item() == pytest.approx(scores["rmse"][0])


@pytest.mark.parametrize("name", ["stats", "talent", "war", "project", "player"])
def test_users_columns_never_collide_with_computed_ones(name):
    functions = {
        "stats": tt.load_stats,
        "talent": tt.estimate_talent,
        "war": tt.compute_war,
        "project": tt.project_season,
    }
    function = functions.get(name, partial(tt.get_player_summary, "Batter 1"))
    computed = {
        *tt.load_player_seasons(data=LINES).frame.columns,
        *("replacement_rate", "position_rate", "luck", "method", "war", "index", "weight", "sd"),
    }
    unrecognized = [n for n in sorted(computed) if not count_known_headers([n])]
    extended = LINES.with_columns(pl.lit(0.5).alias(n) for n in unrecognized)
    assert_frame_equal(function(data=extended).to_polars(), function(data=LINES).to_polars())


def test_file_named_like_the_database_is_a_file(tmp_path):
    LINES.head(10).write_csv(tmp_path / "Lahman")
    assert tt.compute_war(data=tmp_path / "Lahman").to_polars()["war"].count() == 0
    assert "batters in Lahman" in tt.estimate_talent(data=tmp_path / "Lahman").population


def test_blank_level_changes_nothing():
    lines = simulate_league(0, 200)[0]
    levels = lines.with_columns(level=pl.when(pl.row_index() > 0).then(pl.lit("AAA")))
    assert_frame_equal(*(tt.estimate_talent(data=data).to_polars() for data in (lines, levels)))
