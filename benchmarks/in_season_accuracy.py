"""Score `update` on real games: each season is cut at a date, and its remainder is projected.

Usage: python benchmarks/in_season_accuracy.py DIRECTORY [--fit]

DIRECTORY holds Retrosheet's box-score archives, 2010sbox.zip and 2020sbox.zip. `--fit` first
rebuilds the coefficients of the remaining playing time, from 2010-14.
"""

import argparse
import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import truetalent as tt
from truetalent.data.lines import MAIN_GROUP
from truetalent.projection.advance import filter_careers, select_forecast_rows
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.projection.playing_time import fit_shares, list_units, predict_shares
from truetalent.projection.remaining_time import COEFFICIENTS_PATH, build_remainder_features
from truetalent.projection.scoring import build_scored_rate
from truetalent.providers.downloads.archives import Archive
from truetalent.providers.downloads.box_scores import parse_box_scores
from truetalent.providers.update import apply_update
from truetalent.roles import COUNTS, PLAYING_TIME, ROLES, TRIAL_COUNT
from truetalent.talent.multi_season.history import HISTORY_SEASONS
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import find_parameter_season, load_parameters

FITTED_SEASONS, FITTED_DATES = range(2010, 2015), ("04-20", "05-15", "06-15", "07-15", "08-25")
SCORED_SEASONS, SCORED_DATES = range(2022, 2026), ("05-15", "07-15")


@cache
def load_games(directory, season):
    """Return each role's lines by game, with `player_id`."""
    archive = Archive((directory / f"{season // 10 * 10}sbox.zip").read_bytes())
    tables = parse_box_scores(archive.read_members(rf"{season}\w*\.EB[AN]"))
    people = tt.load_dataset().get_table("people").select("retro_id", "player_id", "name")
    return {role: tables[role].join(people, on="retro_id").sort("date") for role in ROLES}


def split_season(directory, season, date):
    """Return the dataset updated with the games before `date`, and each role's later totals."""
    is_before = (
        pl.col("date").cast(pl.String).str.replace_all(r"\D", "")
        < f"{season}{date.replace('-', '')}"
    )
    earlier, later = [], {}
    for role, games in load_games(directory, season).items():
        totals = [pl.sum(name) for name in COUNTS[role] if name in games]
        stints = games.filter(is_before).group_by(
            "retro_id", "name", "season", "team", maintain_order=True
        )
        earlier.append(stints.agg(totals))
        later[role] = games.filter(~is_before).group_by("player_id").agg(totals)
    return apply_update(tt.load_dataset(), earlier), later


def collect_sample(dataset, later, role, season):
    """Return the covariates of the remaining playing time, and the actual shares of full time."""
    first_season = find_parameter_season(role, season - 1)
    parameters, first_season = load_parameters(role, first_season), first_season - HISTORY_SEASONS
    panel = build_panel(dataset, role, MAIN_GROUP, first_season, season)
    seasons = range(first_season, season + 1)
    histories = filter_careers(panel, parameters, seasons, panel.league.is_in_role)
    design, time_features = histories.design, histories.features["playing_time"]
    preseason = design.careers.lag(predict_shares(panel, design, time_features, parameters))
    features = build_remainder_features(panel, design, time_features, preseason)
    rows = select_forecast_rows(histories, season, season - HISTORY_SEASON_COUNT)
    players = panel.lines[design.careers.line[rows]].select("player_id")
    trials = players.join(later, on="player_id", how="left", maintain_order="left")
    full_time = list_units(panel)[-1] * (1 - panel.progress[-1])
    shares = trials[TRIAL_COUNT[role]].fill_null(0) / full_time
    return pl.DataFrame({name: x[rows] for name, x in features.items()}), shares


def fit_remaining_time(directory):
    """Write the coefficients of both roles."""
    samples = {role: [] for role in ROLES}
    for season in FITTED_SEASONS:
        for date in FITTED_DATES:
            dataset, later = split_season(directory, season, date)
            for role in ROLES:
                samples[role].append(collect_sample(dataset, later[role], role, season))
    coefficients = {}
    for role, parts in samples.items():
        features, shares = map(pl.concat, zip(*parts, strict=True))
        fitted = fit_shares(role, features.to_numpy().T, shares.to_numpy(), np.ones(len(shares)))
        coefficients |= {
            f"{role}/{n}": round(x, 4) for n, x in zip(features.columns, fitted, strict=True)
        }
    COEFFICIENTS_PATH.write_text(json.dumps(coefficients, indent=2) + "\n", encoding="utf-8")


@cache
def project_preseason(role, season):
    return tt.project_season(season=season, role=role).to_polars()


def link_projections(dataset, later, role, season):
    """Return each projected player's rates and playing time, beside the actual ones."""
    rate, time = build_scored_rate(role), pl.col(PLAYING_TIME[role])
    updated = tt.project_season(data=dataset, role=role).to_polars()
    preseason = project_preseason(role, season).select("player_id", preseason=rate)
    actual = later.select("player_id", actual=rate, weight=time)
    return (
        updated.filter((pl.col("position") != "P").fill_null(True) | (role == "pitching"))
        .select("player_id", "season", updated=rate, time=time)
        .join(preseason, on="player_id", how="left")
        .join(actual, on="player_id", how="left")
        .with_columns(pl.col("weight").fill_null(0), league_time=later.select(time.sum()).item())
    )


def compute_rmse(column):
    """Aggregate the error weighted by playing time, less each season's mean error."""
    error, weight = pl.col("actual") - pl.col(column), pl.col("weight")
    centred = error - ((weight * error).sum() / weight.sum()).over("season")
    return ((weight * centred**2).sum() / weight.sum()).sqrt()


def score_updates(directory, date, seasons=SCORED_SEASONS):
    """Print the error of the rates, and the projected share of the actual playing time."""
    links = {role: [] for role in ROLES}
    for season in seasons:
        dataset, later = split_season(directory, season, date)
        for role in ROLES:
            links[role].append(link_projections(dataset, later[role], role, season))
    for role, frames in links.items():
        rows = pl.concat(frames)
        scored = rows.drop_nulls(["actual", "preseason"])
        ratio = scored.select(compute_rmse("updated") / compute_rmse("preseason")).item()
        totals = rows.group_by("season").agg(pl.sum("time", "weight"), pl.first("league_time"))
        shares = (totals["time"] / totals["weight"]).to_list()
        print(
            f"{date} {role:<8} error {ratio:.4f} of the preseason's ({scored.height:,} lines); "
            f"playing time {totals['time'].sum() / totals['weight'].sum():.3f} of these players' "
            f"({min(shares):.3f} to {max(shares):.3f} by season), "
            f"{totals['time'].sum() / totals['league_time'].sum():.3f} of the league's"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    if arguments.fit:
        fit_remaining_time(arguments.directory)
    for date in SCORED_DATES:
        score_updates(arguments.directory, date)
