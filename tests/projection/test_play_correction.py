from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.projection.play_training import fit_adaptive_ridge
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.providers.lahman import load_lahman_dataset


def test_adaptive_ridge_recovers_sparse_coefficients():
    generator = np.random.default_rng(0)
    features, expected = generator.normal(size=(20, 20_000)), np.zeros(20)
    expected[:2] = 0.2, -0.1
    targets = expected @ features + generator.normal(size=20_000)
    actual = fit_adaptive_ridge(features, targets, np.ones(20_000))
    np.testing.assert_allclose(actual, expected, atol=0.025)


def project_strikeouts(season_with_whiffs):
    """Project 2025 from plays in which one batter swings and misses more, in one season."""
    lahman = load_lahman_dataset()
    is_changed = (pl.col("player_id") == "judgeaa01") & (pl.col("season") == season_with_whiffs)
    whiffs = pl.col("pa") * pl.when(is_changed).then(0.6).otherwise(0.4)
    plays = (
        lahman.get_table("batting")
        .filter(pl.col("season") >= 2024)
        .select(
            *("player_id", "season", whiffs.alias("pitch_count/swinging_strikes")),
            trials="pa",
            pitch_count=4 * pl.col("pa"),
        )
    )
    dataset = replace(lahman, loaders={**lahman.loaders, "batting_plays": lambda: plays})
    lines = load_group_lines(dataset, "batting", [2025], "main")
    return project_seasons(lines, [2025], player_ids=["judgeaa01"])[0].lines["k_pct"].item()


def test_only_earlier_swinging_strikes_raise_strikeouts():
    baseline = project_strikeouts(0)
    assert project_strikeouts(2024) > baseline + 0.002
    assert project_strikeouts(2025) == baseline
