"""`compare`: is the first player really better than the second?"""

import re
from collections.abc import Iterable
from functools import partial

import polars as pl
import scipy

from truetalent.api.common.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    describe_interval,
    describe_seasons,
    parse_seasons,
)
from truetalent.api.common.players import (
    identify_player,
    list_player_roles,
    load_player_season,
    select_career,
)
from truetalent.api.common.prior_files import PriorOption
from truetalent.api.common.result import Result
from truetalent.api.common.selection import load_history
from truetalent.api.common.support import is_supported, resolve_stat
from truetalent.api.estimation.fits import (
    SeasonFit,
    describe_fallbacks,
    describe_methods,
    fit_seasons,
)
from truetalent.api.estimation.options import parse_estimator_options
from truetalent.api.estimation.tables import build_quality_sign, describe_stats, tabulate_fits
from truetalent.errors import InputError, InsufficientDataError
from truetalent.output.charts.talent import draw_posteriors
from truetalent.output.table import Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.schema import Dataset
from truetalent.stats.registry import MAIN_STATS, STATS
from truetalent.talent.posterior import get_normal_quantile


def _split_seasons(
    names: list[str], defaults: tuple[int | None, ...]
) -> tuple[list[str], list[int | None]]:
    """Return the names without a trailing year, and that year or else the default."""
    matches = [re.fullmatch(r"(.+?)[\s:@]+((?:18|19|20)[0-9]{2})", name.strip()) for name in names]
    return (
        [match[1] if match else name for match, name in zip(matches, names, strict=True)],
        [int(match[2]) if match else year for match, year in zip(matches, defaults, strict=True)],
    )


def _assign_seasons(season: SeasonOption) -> tuple[int | None, int | None]:
    """Return each player's season: one for both, two in order, or the ends of a range."""
    if season is None:
        return None, None
    parts = (
        season.split(",")
        if isinstance(season, str)
        else list(season)
        if isinstance(season, Iterable)
        else [season]
    )
    years = [year for part in parts for year in parse_seasons(part)]
    if not years or (len(years) > 2 and years != list(range(years[0], years[-1] + 1))):
        raise InputError(
            f"compare takes one season, or one for each player as in 1927,2022; got {season}."
        )
    return years[0], years[-1]


def _choose_role(
    dataset: Dataset,
    player_ids: list[str],
    seasons: list[int | None],
    role: str | None,
    stat: str | None,
) -> str:
    first, second = (
        list_player_roles(dataset, i, role, stat, year)
        for i, year in zip(player_ids, seasons, strict=True)
    )
    if not (shared := [name for name in first if name in second]):
        raise InputError(
            f"The first player's main role is {first[0]} and the second's is {second[0]}. "
            "Give --role to compare them anyway."
        )
    return shared[0]


def _compare_estimates(
    first: pl.DataFrame, second: pl.DataFrame, role: str, interval: float
) -> pl.DataFrame:
    difference = pl.col("first") - pl.col("second")
    deviation = (pl.col("first_sd") ** 2 + pl.col("second_sd") ** 2).sqrt()
    margin = get_normal_quantile(interval) * deviation
    sign = build_quality_sign(role)
    rows = first.select("stat", first="estimate", first_sd="sd").join(
        second.select("stat", second="estimate", second_sd="sd"), on="stat", maintain_order="left"
    )
    scores = rows.select((sign * difference / deviation).fill_nan(0)).to_series().to_numpy()
    return rows.select(
        "stat",
        difference.alias("difference"),
        (difference - margin).alias("lower"),
        (difference + margin).alias("upper"),
        pl.Series("probability_better", scipy.special.ndtr(scores)),
        pl.exclude("stat"),
    )


def compare_players(
    first: str,
    second: str,
    *,
    stat: str | None = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: str | None = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    prior_by: Names = None,
    park_adjust: bool = False,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate `first` minus `second` in talent, and the probability that `first` is better.

    A name may end in its season, as in "Babe Ruth 1927". The default is the last season that both
    played or, without one, each player's last.
    """
    check_interval(interval)
    options = parse_estimator_options(
        method, prior=prior, prior_by=prior_by, population_min_trials=population_min_trials
    )
    role, stat = options.imply_stat(role, stat)
    dataset = load_history(data, role, update, column, encoding)
    names, seasons = _split_seasons([first, second], _assign_seasons(season))
    player_ids = list(map(partial(identify_player, dataset), names, seasons, strict=True))
    role = _choose_role(dataset, player_ids, seasons, role, stat)
    careers = [set(select_career(dataset, i, role)["season"].drop_nulls()) for i in player_ids]
    # With an update, each player's last season is the most that is known of him.
    if not any(seasons) and update is None and (shared := careers[0] & careers[1]):
        seasons = [max(shared)] * 2
    sides: list[list[SeasonFit]] = []
    for player_id, year in zip(player_ids, seasons, strict=True):
        lines = load_player_season(dataset, player_id, role, year, league)
        stats = [resolve_stat(dataset, lines, role, stat)]
        if stat is None:
            stats += [s for s in MAIN_STATS[role] if is_supported(lines, s) and s not in stats]
        sides.append(fit_seasons(dataset, lines, stats, options, [player_id])[0])
    if player_ids[0] == player_ids[1] and sides[0][0].season == sides[1][0].season:
        raise InputError(
            'Both names are the same player-season. Give two seasons, as in "Mike Trout 2012".'
        )
    estimates = [tabulate_fits(fits, interval, park_adjust) for fits in sides]
    rows = _compare_estimates(estimates[0], estimates[1], role, interval)
    if rows.is_empty():
        raise InsufficientDataError("The two seasons record no stat in common.")
    labels = [
        f"{fits[0].lines['name'][0]} {describe_seasons([fits[0].season])}".strip() for fits in sides
    ]
    fits = sides[0] + sides[1]
    title = f"{labels[0]} against {labels[1]}{', park-adjusted' * park_adjust}"
    across_seasons = [
        "Each estimate is in its own season's run environment; wRC+ and FIP- are relative to it."
    ]
    return Result(
        frame=rows,
        display_frame=rows.with_columns(describe_stats(role)),
        title=f"{title} ({describe_interval(interval)}, {describe_methods(fits)} method)",
        columns=(
            Column("label", "Talent"),
            *(
                Column(name, name.capitalize(), "row")
                for name in ("first", "second", "difference", "lower", "upper")
            ),
            Column("probability_better", "P(first better)", "chance"),
        ),
        chart=partial(draw_posteriors, rows=rows, labels=labels, stats=STATS[role], title=title),
        notes=(
            *across_seasons * (fits[0].season != fits[-1].season),
            *describe_fallbacks(fits),
            *dataset.notes,
        ),
        method=describe_methods(fits),
        population="; ".join(dict.fromkeys(side[0].description for side in sides)),
        input_paths=dataset.paths + options.input_paths,
    )
