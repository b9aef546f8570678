"""Score WAR against published values, and the run environment against published constants.

Usage: python benchmarks/war_accuracy.py DIRECTORY

DIRECTORY holds war.csv (season, player_id, role, bref_war, fangraphs_war) and
woba_constants.csv (FanGraphs' Guts! table). Neither is distributed with the project.
"""

import argparse
from pathlib import Path

import polars as pl
from scipy.stats import norm

import truetalent as tt
from truetalent.data.lines import MAIN_GROUP
from truetalent.stats.environment import ENVIRONMENT_KEYS, derive_environment
from truetalent.value.war.valuation import WarOptions, add_talent_war, value_seasons

PLAYER_SEASON = ["player_id", "season"]
MAJOR_LEAGUES = ["AL", "NL"]
QUALIFIERS = {"batting": pl.col("pa") >= 300, "pitching": pl.col("outs") >= 150}
FIRST_COMPLETE_SEASON = 1955


def score_war(rows: pl.DataFrame, published: pl.DataFrame, role: str) -> dict[str, tuple]:
    """Return the row count, correlation and RMSE of the role's WAR against each reference."""
    joined = (
        published.filter(role=role)
        .join(rows.filter(QUALIFIERS[role]), on=PLAYER_SEASON)
        .with_columns(mean_war=(pl.col("bref_war") + pl.col("fangraphs_war")) / 2)
    )
    war = pl.col(f"{role}_war")
    return {
        name: joined.select(
            pl.len(), r=pl.corr(war, name), rmse=(war - pl.col(name)).pow(2).mean().sqrt()
        ).row(0)
        for name in ("bref_war", "fangraphs_war", "mean_war")
    }


def measure_biases(rows: pl.DataFrame, published: pl.DataFrame) -> dict[str, float]:
    """Return the mean excess over FanGraphs' WAR of groups of pitchers with 50+ IP."""
    counts = tt.load_dataset().get_table("pitching").group_by(PLAYER_SEASON).agg(pl.sum("gs", "sv"))
    joined = published.filter(role="pitching").join(counts, on=PLAYER_SEASON)
    joined = joined.join(rows.filter(QUALIFIERS["pitching"]), on=PLAYER_SEASON)
    groups = {
        "Colorado's pitchers with 20+ starts": (pl.col("team") == "COL") & (pl.col("gs") >= 20),
        "pitchers with 20+ saves": pl.col("sv") >= 20,
    }
    excess = pl.col("pitching_war") - pl.col("fangraphs_war")
    return {
        name: joined.filter(group).select(excess.mean()).item() for name, group in groups.items()
    }


def measure_coverage(published: pl.DataFrame) -> pl.DataFrame:
    """Return, by position, how often batters' 80% intervals would cover their published talent.

    Its error is taken as the posterior's, plus the gap between `war` and the published mean.
    """
    valuation = value_seasons(tt.load_dataset(), range(2000, 2024), WarOptions(("batting",)))
    rows = add_talent_war(valuation).filter(QUALIFIERS["batting"])
    rows = rows.join(published.filter(role="batting"), on=PLAYER_SEASON)
    gap = (rows["bref_war"] + rows["fangraphs_war"]) / 2 - rows["war"]
    error = norm(gap, (rows["talent_war_sd"] ** 2 - rows["measurement_error"] ** 2).sqrt())
    margin = rows["talent_war_upper"] - rows["talent_war"]
    rows = rows.with_columns(coverage=error.cdf(margin) - error.cdf(-margin))
    rows = pl.concat([rows, rows.with_columns(position=pl.lit("all"))])
    return rows.group_by("position").agg(pl.mean("coverage", "measurement_error")).sort("position")


def compute_season_totals(rows: pl.DataFrame) -> pl.Series:
    """Return each AL and NL season's WAR per 2,430 games."""
    teams = tt.load_dataset().get_table("teams").filter(pl.col("league").is_in(MAJOR_LEAGUES))
    games = teams.group_by("season").agg(games=pl.sum("g") / 2)
    totals = rows.group_by("season").agg(pl.sum("war")).join(games, on="season")
    return 2430 * totals["war"] / totals["games"]


def correlate_next_season(rows: pl.DataFrame) -> tuple[int, float, float]:
    """Return the pair count and the correlations of WAR and talent WAR with next season's WAR."""
    following = rows.select("player_id", pl.col("season") - 1, next_war="war")
    pairs = rows.join(following, on=PLAYER_SEASON)
    return pairs.select(
        pl.len(), pl.corr("war", "next_war"), pl.corr("talent_war", "next_war")
    ).row(0)


def compare_constants(published: pl.DataFrame) -> pl.DataFrame:
    """Return each constant's mean, and its mean and largest difference from the published one."""
    batting, pitching = (derive_environment(tt.load_dataset(), role) for role in QUALIFIERS)
    published = published.rename({"run_sb": "runs_sb", "run_cs": "runs_cs"})
    joined = (
        batting.join(pitching, on=ENVIRONMENT_KEYS)
        .filter(pl.col("season") >= FIRST_COMPLETE_SEASON, league_group=MAIN_GROUP)
        .join(published, on="season", suffix="_published")
    )
    differences = {
        name: pl.col(name) - pl.col(f"{name}_published")
        for name in published.drop("season").columns
    }
    return pl.concat(
        joined.select(
            constant=pl.lit(name),
            mean=pl.mean(name),
            mean_difference=difference.mean(),
            largest_difference=difference.abs().max(),
        )
        for name, difference in differences.items()
    )


def print_report(directory: Path) -> None:
    published = pl.read_csv(directory / "war.csv", infer_schema_length=None)
    rows = tt.compute_war(season="1920-2025", league=MAJOR_LEAGUES).to_polars()
    allowed = tt.compute_war(season="2000-2023", role="pitching", pitching_basis="runs-allowed")
    for label, role, frame in (
        ("batters", "batting", rows),
        ("pitchers, FIP", "pitching", rows),
        ("pitchers, runs allowed", "pitching", allowed.to_polars()),
    ):
        for name, (count, correlation, rmse) in score_war(frame, published, role).items():
            print(f"{label:23} {name:14} n={count:,}  r={correlation:.3f}  RMSE={rmse:.2f}")
    for name, bias in measure_biases(rows, published).items():
        print(f"Bias against FanGraphs, {name}: {bias:+.2f}")
    for position, coverage, error in measure_coverage(published).rows():
        print(f"Coverage of talent WAR, {position:3} {coverage:.0%}; measurement error {error:.2f}")
    totals = compute_season_totals(rows)
    print(f"\nWAR per 2,430 games, 1920-2025: {totals.min():.1f} to {totals.max():.1f}")
    past_only = tt.compute_war(season="1920-2025", league=MAJOR_LEAGUES, look_ahead=False)
    count, war, talent = correlate_next_season(past_only.to_polars())
    print(f"Correlation with next season's WAR (n={count:,}): war {war:.3f}, talent {talent:.3f}")
    print(f"\nConstants, {FIRST_COMPLETE_SEASON} onward: mean, mean and largest difference")
    for name, *values in compare_constants(pl.read_csv(directory / "woba_constants.csv")).rows():
        print(f"{name:13}", *(f"{value:z8.3f}" for value in values))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    print_report(parser.parse_args().directory)
