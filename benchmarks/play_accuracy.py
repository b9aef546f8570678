"""Score projections with and without the plays, after `truetalent download --season 2010-2026`.

Usage: python benchmarks/play_accuracy.py [SEASONS [PROJECTIONS.csv]]

The baseline is the simple Marcel, which regresses and ages wOBA or FIP as one number. The file has
other systems' `system`, `role`, `season`, `player_id` and `rate`; its Steamer rows are scored too.
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl

import truetalent as tt
from truetalent.options import parse_seasons
from truetalent.projection.scoring import build_scored_rate, select_outcomes
from truetalent.projection.season_projections import load_group_lines, project_seasons
from truetalent.roles import PLAYING_TIME

KEYS = ["player_id", "season"]
# Season weights, the regression in PA or outs, and the direction of improvement.
MARCEL = {"batting": ((5, 4, 3), 1200, 1), "pitching": ((3, 2, 1), 804, -1)}


def project_simple_marcel(outcomes, role):
    weights, regression, sign = MARCEL[role]
    weight, rate = pl.col("weight"), pl.col("actual")
    rows = outcomes.with_columns(league=((weight * rate).sum() / weight.sum()).over("season"))
    history = pl.concat(
        rows.with_columns(pl.col("season", "age") + lag, weight * factor)
        for lag, factor in enumerate(weights, 1)
    )
    league = (weight * pl.col("league")).sum() / weight.sum()
    youth = 29 - pl.col("age").first().fill_null(29)
    factor = 1 + youth * pl.when(youth > 0).then(0.006).otherwise(0.003)
    regressed = ((weight * rate).sum() + regression * league) / (weight.sum() + regression)
    return history.group_by(KEYS).agg(marcel=regressed * factor**sign)


def tabulate_rates(dataset, role, seasons):
    loaders = {name: load for name, load in dataset.loaders.items() if "plays" not in name}
    rate = build_scored_rate(role)
    rates = []
    for name, data in (("without", replace(dataset, loaders=loaders)), ("with", dataset)):
        lines = load_group_lines(data, role, seasons, "main")
        projections = project_seasons(lines, seasons)
        rates.append(pl.concat(p.lines.select(*KEYS, rate.alias(name)) for p in projections))
    outcomes = select_outcomes(lines).select(*KEYS, "age", weight=PLAYING_TIME[role], actual=rate)
    rows = outcomes.drop_nulls("actual")
    for frame in (project_simple_marcel(rows, role), *rates):
        rows = rows.join(frame, on=KEYS)
    return rows


def describe_scores(rows, names):
    """Return each share of Marcel's error, and the last one's difference from the one before."""
    weight, squares = pl.col("weight"), {}
    for name in ("marcel", *names):
        error = pl.col("actual") - pl.col(name)
        centred = error - ((weight * error).sum() / weight.sum()).over("season")
        squares[name] = weight * centred**2
    totals = rows.select("player_id", **squares).group_by("player_id").sum().sort("player_id")
    totals = totals.drop("player_id").to_numpy()
    draws = np.random.default_rng(0).poisson(1, (2000, len(totals))) @ totals
    shares, resampled = (np.sqrt(x[..., 1:] / x[..., :1]) for x in (totals.sum(axis=0), draws))
    scores = ", ".join(f"{name} {share:.4f}" for name, share in zip(names, shares, strict=True))
    error = (resampled[:, -1] - resampled[:, -2]).std()
    return f"{rows.height:,} seasons: {scores}; standard error of the last difference {error:.4f}"


if __name__ == "__main__":
    seasons = parse_seasons(sys.argv[1] if sys.argv[1:] else "2015-2025")
    for role in MARCEL:
        rows = tabulate_rates(tt.load_dataset(), role, seasons)
        print(role, describe_scores(rows, ("without", "with")))
        for path in sys.argv[2:]:
            steamer = pl.read_csv(path).filter(system="Steamer", role=role).drop_nulls("rate")
            rows = rows.join(steamer.select(*KEYS, steamer="rate"), on=KEYS)
            print(role, describe_scores(rows, ("without", "with", "steamer")))
