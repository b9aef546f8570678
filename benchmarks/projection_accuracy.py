"""Score projections of other leagues' batters against Marcel's.

Usage: python benchmarks/projection_accuracy.py

Each league is given as a user would give it: a batting table and a people table, with no
pitching, positions or team records. Old leagues get recent seasons, and so parameters that were
not fitted to them. The last league is walk-forward, but the parameters know its earlier seasons.
"""

import polars as pl

import truetalent as tt
from truetalent.data.dataset import Dataset
from truetalent.data.lines import build_lines, select_stints

# Label -> league codes, seasons, and the years added to each season.
LEAGUES = {
    "Negro National League, 1920-31": (["NNL"], range(1920, 1932), 90),
    "Negro National League II, 1933-48": (["NN2"], range(1933, 1949), 75),
    "National League, 1876-1900": (["NL"], range(1876, 1901), 125),
    "American League, 1920-44": (["AL"], range(1920, 1945), 80),
    "National League, 1946-65": (["NL"], range(1946, 1966), 65),
    "National League, 2005-25": (["NL"], range(2005, 2026), 0),
}


def build_league(codes, seasons, offset, *, has_pitchers):
    """Return a relabelled league's batting and people tables."""
    lahman = tt.load_dataset()
    stints = select_stints(lahman, "batting", seasons).filter(pl.col("league").is_in(codes))
    if not has_pitchers:
        batters = build_lines(lahman, stints, "batting").filter("is_batter")
        stints = stints.join(batters, on=["player_id", "season"], how="semi")
    batting = stints.drop("league_group").with_columns(pl.col("season") + offset, league=None)
    people = lahman.get_table("people").with_columns(pl.col("birth_year") + offset)
    return Dataset("league", {"batting": lambda: batting, "people": lambda: people})


def score_league(codes, seasons, offset, *, has_pitchers):
    """Return the default method's row of the backtest, from the league's fourth season."""
    league = build_league(codes, seasons, offset, has_pitchers=has_pitchers)
    scores = tt.run_backtest(data=league, season=[season + offset for season in seasons[3:]])
    return scores.to_polars().filter(stat="woba", system="multi-season").row(0, named=True)


if __name__ == "__main__":
    for label, league in LEAGUES.items():
        for has_pitchers in (False, True):
            row = score_league(*league, has_pitchers=has_pitchers)
            print(
                f"{label:<34} {'with' if has_pitchers else 'without':<7} pitchers: "
                f"{row['player_count']:>5} seasons, {row['marcel_ratio']:.3f} of Marcel's error, "
                f"coverage {row['coverage']:.0%}"
            )
