import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import truetalent as tt
from truetalent.roles import ROLES
from truetalent.stats.events import summarize_league
from truetalent.stats.registry import STATS


@pytest.fixture
def registry(monkeypatch):
    for role in ROLES:
        monkeypatch.setitem(STATS, role, dict(STATS[role]))
    return STATS


def get_row(result):
    return result.to_polars().row(0, named=True)


@pytest.mark.parametrize(
    ("name", "formula", "trials", "kind"),
    [
        ("xbh_pct", lambda x: (x.doubles + x.triples + x.hr) / x.pa, None, "proportion"),
        ("steal_rate", lambda x: x.sb / (x.sb + x.cs), lambda x: x.sb + x.cs, "proportion"),
        ("bb_less_k", lambda x: (x.bb - x.so) / x.pa, None, "mean"),
        ("rbi_rate", lambda x: x.rbi / x.pa, lambda x: x.pa, "mean"),
        ("gpa", lambda x: (1.8 * x.obp + x.slg) / 4, None, "nonlinear"),
    ],
)
def test_registered_stat_has_talent_spread_and_projection(registry, name, formula, trials, kind):
    assert tt.register_stat(name, formula, trials=trials).kind == kind
    rows = tt.estimate_talent(stat=name, season=2018).to_polars()
    assert rows.select(pl.col("estimate").is_between("lower", "upper").all()).item()
    assert get_row(tt.estimate_spread(stat=name, season=2018))["sd_talent"] > 0
    later = tt.load_stats(season=2019, stat=name, min_trials=10 if name == "steal_rate" else 300)
    later = later.to_polars().select("player_id", actual=name)
    errors = rows.join(later, on="player_id").select(
        (pl.col("estimate", "observed") - pl.col("actual")).std()
    )
    assert errors["estimate"].item() < errors["observed"].item()
    projected = (
        tt.project_season(stat=name, season=2019, pa=480).to_polars().join(later, on="player_id")
    )
    assert (
        0.65
        < projected.select(
            pl.col("actual").is_between(f"{name}_lower", f"{name}_upper").mean()
        ).item()
        < 0.92
    )


def test_order_of_the_registry_changes_nothing(registry):
    functions = (tt.project_season, tt.estimate_talent)
    expected = [function(season=2019).to_polars() for function in functions]
    registry["batting"] = dict(reversed(registry["batting"].items()))
    for function, frame in zip(functions, expected, strict=True):
        assert_frame_equal(function(season=2019).to_polars(), frame, check_column_order=False)


@pytest.mark.parametrize(
    ("name", "formula", "message"),
    [
        ("obp", lambda x: x.h / x.ab, "built-in"),
        ("war", lambda x: x.h / x.ab, "built-in"),
        ("ba", lambda x: x.h / x.ab, "spelling of the stat avg"),
        ("My stat", lambda x: x.h / x.ab, "lower-case"),
        ("mine", lambda x: x.homers / x.ab, "reads homers"),
        ("mine", lambda x: x.doubles + x.hr, "grows with playing time"),
        ("mine", lambda x: max(x.h, x.bb) / x.pa, "plain arithmetic"),
        ("mine", lambda x: x.sb / x.pa, "needs `trials`"),
    ],
)
def test_unusable_definition_is_refused(registry, name, formula, message):
    with pytest.raises(tt.InputError, match=message):
        tt.register_stat(name, formula)


def test_added_stats_match_the_record_book():
    henderson = get_row(tt.load_stats(season=1982, player="Rickey Henderson"))
    assert henderson["sb_pct"] == pytest.approx(130 / 172)
    assert get_row(tt.load_stats(season=2019, player="Mike Trout"))["ops_plus"] == pytest.approx(
        182, abs=5
    )
    martinez = get_row(tt.load_stats(season=1999, player="martipe02"))
    assert (martinez["k_per_9"], martinez["k_bb_pct"]) == pytest.approx(
        (13.205, 276 / 835), abs=1e-3
    )
    assert martinez["era_plus"] == pytest.approx(243, abs=15)


def test_decreasing_stat_mirrors_the_interval_of_its_base():
    era, plus = (get_row(tt.estimate_talent(stat=s, player="skubata01")) for s in ("ERA", "ERA+"))
    product = era["estimate"] * plus["estimate"]
    assert (plus["lower"], plus["upper"]) == pytest.approx(
        (product / era["upper"], product / era["lower"])
    )


@pytest.mark.parametrize("role", ROLES)
def test_gradient_equals_finite_differences(role):
    league = summarize_league(tt.load_player_seasons(season=2019, role=role).frame, role)
    steps = 1e-6 * np.eye(len(league.rates))
    for stat in (stat for stat in STATS[role].values() if not stat.other_counts):
        expected = (
            league.evaluate(stat, league.rates + steps)
            - league.evaluate(stat, league.rates - steps)
        ) / 2e-6
        assert league.differentiate(stat, league.rates)[0] == pytest.approx(
            expected, rel=1e-5, abs=1e-5
        )
