from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leagues import build_lines
from polars.testing import assert_frame_equal

from benchmarks.war_accuracy import compare_constants
from truetalent.data.dataset import Dataset
from truetalent.providers.sources import load_dataset
from truetalent.stats.base_runs import compute_base_runs, derive_linear_weights
from truetalent.stats.environment import derive_environment
from truetalent.stats.formulas import Line

ORDERED_WEIGHTS = ("w_bb", "w_hbp", "w_1b", "w_2b", "w_3b", "w_hr")
TOTALS = {
    "ab": 5500, "h": 1400, "doubles": 280, "triples": 25, "hr": 180, "bb": 520, "hbp": 60,
    "sf": 40, "advancement": 1.0,
}  # fmt: skip


def assert_weights_are_ordered(environment):
    weights = environment.select(ORDERED_WEIGHTS).to_numpy()
    assert np.isfinite(weights).all()
    assert (weights > 0).all()
    assert (np.diff(weights) > 0).all()
    signs = environment.select("woba_scale", "runs_per_pa", "runs_sb", -pl.col("runs_cs"))
    assert (signs.to_numpy() > 0).all()


def derive_from_lines(lines):
    return derive_environment(Dataset("lines", {"batting": lambda: lines}), "batting")


def test_weights_are_ordered_in_every_season_and_league_group():
    assert_weights_are_ordered(derive_environment(load_dataset(), "batting"))


@given(
    counts=st.lists(
        st.lists(st.just(0) | st.integers(0, 400), min_size=7, max_size=7), min_size=1, max_size=12
    ),
    runs=st.none() | st.integers(0, 500),
)
def test_weights_are_ordered_on_any_lines(counts, runs):
    assert_weights_are_ordered(derive_from_lines(build_lines(counts).with_columns(r=runs)))


@pytest.mark.parametrize(
    ("counts", "runs"),
    [
        pytest.param([[38, 2, 6, 30, 10, 4, 6]] * 12, 38, id="slow-pitch"),
        pytest.param([[60, 30, 10, 0, 0, 0, 0]] * 12, 0, id="no hits"),
        pytest.param([[50, 20, 10, 20, 5, 1, 0]] * 12, 12, id="no home runs"),
        pytest.param([[0, 0, 0, 0, 0, 0, 1]], 1, id="one home run"),
    ],
)
def test_weights_are_ordered_on_unusual_leagues(counts, runs):
    assert_weights_are_ordered(derive_from_lines(build_lines(counts).with_columns(r=runs)))


def test_weights_are_ordered_without_extra_base_hits_recorded():
    lines = build_lines([[50, 20, 10, 20, 5, 1, 3]] * 12).drop("doubles", "triples")
    assert_weights_are_ordered(derive_from_lines(lines))


@pytest.mark.parametrize(
    ("event", "increments"),
    [
        ("bb", ["bb"]),
        ("1b", ["ab", "h"]),
        ("hbp", ["hbp"]),
        ("hr", ["ab", "h", "hr"]),
    ],
)
def test_linear_weight_is_the_finite_difference_of_base_runs(event, increments):
    line = Line({name: np.array([value], float) for name, value in TOTALS.items()}.__getitem__)
    increased = Line(lambda name: TOTALS[name] + (name in increments))
    difference = compute_base_runs(increased) - compute_base_runs(line)
    assert derive_linear_weights(line)[f"runs_{event}"] == pytest.approx(difference, abs=1e-3)


def test_base_runs_reproduce_league_runs():
    totals = load_dataset().get_table("batting").filter(season=2019).select("r", "pa").sum()
    environment = derive_environment(load_dataset(), "batting", (2019,))
    assert environment["runs_per_pa"].item() == pytest.approx(
        totals["r"].item() / totals["pa"].item()
    )


def test_constants_agree_with_the_published_table(shared_directory):
    published = pl.read_csv(shared_directory / "published" / "woba_constants.csv")
    differences = dict(compare_constants(published).select("constant", "largest_difference").rows())
    assert max(differences[name] for name in ("league_woba", "runs_per_pa", "fip_constant")) < 0.001
    assert differences["runs_per_win"] < 0.01
    assert max(differences[name] for name in (*ORDERED_WEIGHTS, "runs_sb", "runs_cs")) < 0.09


@pytest.mark.parametrize("role", ["batting", "pitching"])
def test_season_in_progress_has_the_previous_constants(role):
    dataset = replace(load_dataset(), season_in_progress=2025)
    previous = derive_environment(dataset, role, (2024,)).drop("season")
    assert_frame_equal(derive_environment(dataset, role, (2025,)).drop("season"), previous)
