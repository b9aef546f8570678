"""Simulated leagues of several seasons, with known talent."""

from functools import partial

import numpy as np
import polars as pl
from leagues import MEAN_RATES, build_lines

from truetalent.data.dataset import Dataset


def simulate_careers(seed, player_count=300, season_count=6, spread=0.2, mean_rates=MEAN_RATES):
    """Return batting lines from 2019 whose log event rates follow an AR(1), and the true rates."""
    generator = np.random.default_rng(seed)
    talent = generator.normal(size=(player_count, len(mean_rates)))
    frames, rates = [], []
    for index in range(season_count):
        talent = 0.975 * talent + np.sqrt(1 - 0.975**2) * generator.normal(size=talent.shape)
        odds = mean_rates * np.exp(spread * talent)
        rates.append(odds / odds.sum(axis=1, keepdims=True))
        counts = generator.multinomial(generator.integers(300, 600, player_count), rates[-1])
        frames.append(build_lines(counts, 2019 + index))
    lines = pl.concat(frames).with_columns(pa=pl.col("ab") + pl.col("bb"))
    return lines, np.concatenate(rates)


def build_dataset(**tables):
    """Return a dataset of the named frames."""
    return Dataset("test", {name: frame.clone for name, frame in tables.items()})


def transform_tables(dataset, transform):
    """Return `dataset` with `transform` applied to each table that has seasons."""

    def load_table(name):
        table = dataset.get_table(name)
        return transform(table) if "season" in table.columns else table

    return Dataset("copy", {name: partial(load_table, name) for name in dataset.loaders})


def truncate_seasons(dataset, last_season):
    """Return `dataset` without the seasons after `last_season`."""
    return transform_tables(dataset, lambda table: table.filter(pl.col("season") <= last_season))
