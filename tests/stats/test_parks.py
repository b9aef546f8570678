from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from truetalent.data.dataset import Dataset
from truetalent.providers.sources import load_dataset
from truetalent.stats.parks import (
    add_park_factors,
    add_retrospective_park_factors,
    derive_park_factors,
)

PUBLISHED = ("published_batting_park_factor", "published_pitching_park_factor")


def get_factor(factors, season, team):
    return factors.filter(season=season, team=team)["park_factor"].item()


def build_dataset(season_count):
    """Team A's games have 10% more runs than the league's, and team B's 10% fewer."""
    teams = pl.DataFrame(
        {"season": season, "team": team, "g": 162, "runs": runs, "runs_allowed": runs}
        for season in range(2000, 2000 + season_count)
        for team, runs in (("A", 770), ("B", 630))
    )
    return Dataset("teams", {"teams": lambda: teams})


@pytest.mark.parametrize("season", [1930, 1996, 2019])
def test_factors_use_no_later_season(season):
    dataset = load_dataset()
    # The last two published factors average games of later seasons.
    teams = (
        dataset.get_table("teams")
        .filter(pl.col("season") <= season)
        .with_columns(pl.when(pl.col("season") <= season - 2).then(pl.col(PUBLISHED)))
    )
    truncated = replace(dataset, loaders={"teams": lambda: teams})
    assert_frame_equal(
        derive_park_factors(truncated).filter(season=season),
        derive_park_factors(dataset).filter(season=season),
        check_row_order=False,
    )


def test_regression_weakens_as_seasons_accumulate():
    factors = derive_park_factors(build_dataset(5))
    values = [get_factor(factors, season, "A") for season in range(2000, 2005)]
    assert values[0] == pytest.approx(1 + 0.1 * 0.3 / 1.3)
    assert values == sorted(values)
    assert values[-1] < 1.1
    assert get_factor(factors, 2004, "B") == pytest.approx(2 - values[-1])


def test_colorado_has_the_highest_factor():
    factors = derive_park_factors(load_dataset()).filter(season=2002)
    assert factors.top_k(1, by="park_factor")["team"].item() == "COL"
    assert factors["park_factor"].mean() == pytest.approx(1, abs=0.01)


def test_unknown_team_is_neutral():
    stints = pl.DataFrame({"season": [2019, None], "team": ["unknown", None]})
    assert add_park_factors(load_dataset(), stints)["park_factor"].to_list() == [1, 1]


def test_retrospective_factor_is_the_published_one():
    stints = pl.DataFrame({"season": [1999], "team": ["COL"]})
    factors = add_retrospective_park_factors(load_dataset(), stints, "batting")
    assert factors["park_factor"].item() == pytest.approx(1.27)
