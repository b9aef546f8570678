import polars as pl
import pytest
from careers import build_dataset

from truetalent.data.lines import MAIN_GROUP
from truetalent.projection.season_projections import load_group_lines, project_seasons


def project_marcel(role, rows, columns):
    frame = pl.DataFrame(rows, schema=["player_id", "season", "age", *columns], orient="row")
    lines = load_group_lines(build_dataset(**{role: frame}), role, [2024], MAIN_GROUP)
    (projection,) = project_seasons(lines, [2024], "marcel")
    return projection.lines.row(0, named=True)


@pytest.mark.parametrize(("age", "factor"), [(24, 1.024), (28, 1), (32, 0.988)])
def test_batting_follows_the_published_steps(age, factor):
    # The league hits home runs in 3% of its plate appearances every season.
    rows = [
        (player, 2023 - lag, age - lag, pa, pa - 50, 120, 50, hr)
        for lag, (pa, home_runs) in enumerate([(600, 30), (500, 20), (400, 10)])
        for player, hr in (("a", home_runs), ("b", round(0.06 * pa) - home_runs))
    ]
    line = project_marcel("batting", rows, ["pa", "ab", "h", "bb", "hr"])
    rate = (5 * 30 + 4 * 20 + 3 * 10 + 1200 * 0.03) / (5 * 600 + 4 * 500 + 3 * 400 + 1200)
    assert line["pa"] == pytest.approx(0.5 * 600 + 0.1 * 500 + 200)
    assert line["hr"] / line["pa"] == pytest.approx(rate * factor)
    assert line["ab"] + line["bb"] == pytest.approx(line["pa"])


@pytest.mark.parametrize(("starts", "constant"), [(30, 60), (0, 25)])
def test_pitching_follows_the_published_steps(starts, constant):
    rows = [
        (player, 2023 - lag, 28 - lag, 30, starts, 600, 180, 20, 60, so)
        for lag in range(3)
        for player, so in (("a", 240), ("b", 160))
    ]
    line = project_marcel("pitching", rows, ["g", "gs", "outs", "h", "hr", "bb", "so"])
    assert line["outs"] / 3 == pytest.approx(0.6 * 200 + constant)
    assert line["so"] / (line["outs"] / 3) == pytest.approx((6 * 240 + 268) / (6 * 200 + 268))
