from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from truetalent.data.lines import MAIN_GROUP
from truetalent.projection.intervals import INTERVAL_COUNTS
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.providers.lahman import load_builtin_dataset
from truetalent.roles import COUNTS, PLAYING_TIME

CASES = [(role, method) for role in COUNTS for method in ("multi-season", "marcel")]


@cache
def project_regulars(role, method):
    lines = load_group_lines(load_builtin_dataset(), role, [2019], MAIN_GROUP)
    regulars = lines.frame.filter(pl.col(PLAYING_TIME[role]) > 180, season=2018).sort("player_id")
    return project_seasons(lines, [2019], method, regulars["player_id"][::8].to_list())[0]


@pytest.mark.parametrize(("role", "method"), CASES)
def test_draws_are_possible_lines_around_the_projection(role, method):
    projection = project_regulars(role, method)
    x = projection.draw_lines(2000, np.random.default_rng(0))
    assert tuple(x) == COUNTS[role]
    for name, draws in x.items():
        if not projection.lines[name].count():
            assert np.isnan(draws).all()
            continue
        assert draws.shape == (2000, projection.lines.height)
        assert (draws >= 0).all()
        assert (draws == draws.round()).all(), name
        # The schedule limits games, and games limit saves, which truncates their draws.
        tolerance = 0.1 if name in ("g", "sv") else 0.04
        assert draws.mean() == pytest.approx(projection.lines[name].mean(), rel=tolerance), name
    assert (x["hr"] <= x["h"]).all()
    if role == "batting":
        assert (x["hr"] <= np.minimum(x["r"], x["rbi"])).all()
    else:
        assert (x["er"] <= x["r"]).all()
        assert (x["so"] <= x["outs"]).all()
        assert (x["w"] + x["l"] + x["sv"] <= x["g"]).all()


@pytest.mark.parametrize("role", COUNTS)
def test_draws_agree_with_the_intervals(role):
    projection = project_regulars(role, "multi-season")
    draws = projection.draw_lines(2000, np.random.default_rng(0))
    for name in (PLAYING_TIME[role], *INTERVAL_COUNTS[role]):
        lower, upper = projection.compute_bounds(name, 0.8)
        width = np.ptp(np.quantile(draws[name], [0.1, 0.9], axis=0), axis=0).mean()
        assert width == pytest.approx((upper - lower).mean(), rel=0.2), name


@pytest.mark.parametrize("role", COUNTS)
def test_playing_time_is_fixed_per_player(role):
    free, name = project_regulars(role, "multi-season"), PLAYING_TIME[role]
    times = np.full(free.lines.height, np.nan)
    times[:2] = 450, 0
    projection = replace(free, playing_time=times)
    draws = projection.draw_lines(50, np.random.default_rng(0))
    assert (draws[name][:, 0] == 450).all()
    assert draws[name][:, 2].std() > 10
    assert not any((values[:, 1] > 0).any() for values in draws.values())
    rows = projection.add_intervals(0.8)
    assert rows.select(f"{name}_lower", f"{name}_upper")[:2].rows() == [(450, 450), (0, 0)]
    assert rows[2:].equals(free.add_intervals(0.8)[2:])
