import numpy as np
import polars as pl
import pytest

import truetalent as tt


def test_runs_separate_teams_with_the_same_record():
    by_runs, by_wins = (
        tt.estimate_team_talent(season=2025, method=method, team="NYA,TOR").to_polars().sort("team")
        for method in (None, "palmer-tango")
    )
    assert by_runs["estimate"][0] > by_runs["estimate"][1] + 0.02
    assert by_wins["estimate"][0] == by_wins["estimate"][1]


def test_runs_recover_simulated_talent_better_than_wins():
    generator, shape = np.random.default_rng(0), (20, 30)
    means = 4.5 * np.exp(generator.normal(0, 0.08, (2, *shape, 1)))
    games = generator.negative_binomial(4, 4 / (4 + means), (2, *shape, 2162))
    is_win = games[0] + generator.uniform(-0.5, 0.5, games[0].shape) > games[1]
    # The first 162 games are the season, and the rest measure talent.
    wins, talent = is_win[..., :162].sum(-1).ravel(), is_win[..., 162:].mean(-1).ravel()
    scored, allowed = games[..., :162].sum(-1).reshape(2, -1)
    season, team = np.indices(shape).reshape(2, -1)
    standings = pl.DataFrame(
        {"Year": 2000 + season, "Team": team + 10, "W": wins, "L": 162 - wins}
    ).with_columns(Team=pl.format("Team {}", "Team"), R=scored, RA=allowed)
    by_runs, by_wins = (
        tt.estimate_team_talent(data=standings, season="2000-2019", method=method)
        .to_polars()
        .sort("season", "name")
        for method in ("runs", "palmer-tango")
    )
    estimate, lower, upper = by_runs.select("estimate", "lower", "upper").to_numpy().T
    assert (estimate - talent).std() < 0.95 * (by_wins["estimate"].to_numpy() - talent).std()
    assert 0.7 < np.mean((lower < talent) & (talent < upper)) < 0.86


def test_standings_without_runs_use_wins_and_have_possible_bounds():
    standings = pl.DataFrame({"Team": ["A", "B", "C"], "W": [8, 4, 0], "L": [0, 4, 8]})
    result = tt.estimate_team_talent(data=standings, interval=0.99)
    assert result.method == "palmer-tango"
    assert 0 <= result.to_polars()["lower"].min() < result.to_polars()["upper"].max() <= 1
    with pytest.raises(tt.InsufficientDataError, match="runs scored and allowed"):
        tt.estimate_team_talent(data=standings, method="runs")
