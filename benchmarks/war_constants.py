"""Measure the constants of WAR that come from the built-in database, on seasons up to 2014.

Usage: python benchmarks/war_constants.py
"""

import numpy as np
import polars as pl

import truetalent as tt
from truetalent.data.lines import compute_rate
from truetalent.stats.columns import build_column
from truetalent.stats.parks import add_retrospective_park_factors
from truetalent.value.war.skills import SKILLS, sum_skills
from truetalent.value.war.valuation import WarOptions, value_seasons

SEASONS = range(1955, 2015)
PLAYER_SEASON = ["player_id", "season"]
LAGS = range(1, 9)


def measure_park_elasticity(dataset: tt.Dataset) -> float:
    """Return the slope of FIP above the league's, as a share of its runs, on the park factor."""
    stints = dataset.get_table("pitching").filter(
        pl.col("season").is_in(SEASONS), pl.col("outs") > 0
    )
    outs, fip_runs = pl.col("outs"), build_column(lambda x: x.fip_runs / 9)
    excess = fip_runs / outs - compute_rate(fip_runs, outs).over("season", "league")
    rows = add_retrospective_park_factors(dataset, stints, "pitching").with_columns(
        excess=excess / compute_rate(pl.col("r"), outs).over("season", "league")
    )
    return np.polyfit(rows["park_factor"], rows["excess"], 1, w=rows["outs"].sqrt())[0]


def fit_skill(totals: pl.DataFrame, name: str) -> tuple[float, float]:
    """Return a skill's `prior_pa` and `persistence`, from its autocovariances at `LAGS`."""
    rows = totals.select(*PLAYER_SEASON, runs=name, pa=f"{name}_pa").filter(pl.col("pa") > 0)
    covariance = pl.col("runs").dot("runs_right") / pl.col("pa").dot("pa_right")
    covariances = [
        rows.join(rows.with_columns(pl.col("season") - lag), on=PLAYER_SEASON)
        .select(covariance)
        .item()
        for lag in LAGS
    ]
    persistence, variance = np.exp(np.polyfit(LAGS, np.log(covariances), 1))
    noise = ((rows["runs"] ** 2).sum() - variance * (rows["pa"] ** 2).sum()) / rows["pa"].sum()
    return noise / variance, persistence


if __name__ == "__main__":
    lahman = tt.load_dataset()
    print(f"Park elasticity of FIP: {measure_park_elasticity(lahman):.2f}")
    batting = value_seasons(lahman, SEASONS, WarOptions(("batting",))).stints["batting"]
    for skill in SKILLS:
        print(
            "{}: prior_pa {:.0f}, persistence {:.2f}".format(
                skill, *fit_skill(sum_skills(batting), skill)
            )
        )
