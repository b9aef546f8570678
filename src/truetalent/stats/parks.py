"""Park factors: runs in a team's games, home and road, relative to neutral parks."""

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import join_left
from truetalent.data.schema import TEAM_SEASON

_WINDOW_SEASONS = 7
_FULL_SCHEDULE = 162
# Evidence is weighted by its precision relative to a neutral prior of weight 1.
_SCORING_WEIGHT, _SCORING_DECAY = 0.3, 0.85
_PUBLISHED_WEIGHT, _PUBLISHED_DECAY = 1.5, 0.6
# A published factor averages at most three seasons, its own included, so it ends within two.
_PUBLISHED_LAG = 2
# The data does not distinguish a renamed park from a new one.
_OTHER_PARK_WEIGHT = 0.25
# Factors outside this range come from schedules of a few games.
_FACTOR_RANGE = (0.8, 1.3)


def _get_published_factor(role: str) -> pl.Expr:
    return (pl.col(f"published_{role}_park_factor") / 100).clip(*_FACTOR_RANGE)


def _select_teams(dataset: Dataset) -> pl.DataFrame:
    return dataset.get_table("teams").filter(pl.struct(TEAM_SEASON).is_unique())


@memoize
def derive_park_factors(dataset: Dataset) -> pl.DataFrame:
    """Return each team-season's `park_factor`, from no game after that season.

    It is a regressed mean of the franchise's runs scored plus allowed per game, relative to its
    league, and of the published home/road factors whose windows have ended.
    """
    runs = pl.col("runs") + pl.col("runs_allowed")
    games = pl.when(runs.is_not_null() & (pl.col("g") > 0)).then("g")
    league_rate = ((runs * games.sign()).sum() / games.sum()).over("season", "league")
    teams = _select_teams(dataset).select(
        *TEAM_SEASON,
        "park",
        franchise=pl.coalesce("franchise", "team"),
        year=pl.col("season").fill_null(0),
        share=(games / _FULL_SCHEDULE).clip(0, 1),
        scoring=(runs / games / league_rate).fill_nan(None).clip(*_FACTOR_RANGE),
        published=(_get_published_factor("batting") + _get_published_factor("pitching")) / 2,
    )
    lag = pl.col("lag")
    is_same_park = pl.col("park").eq_missing(pl.col("park_right"))
    relevance = pl.col("share") * pl.when(is_same_park).then(1).otherwise(_OTHER_PARK_WEIGHT)
    weights = {
        "scoring": _SCORING_WEIGHT * _SCORING_DECAY**lag,
        "published": (lag >= _PUBLISHED_LAG)
        * (_PUBLISHED_WEIGHT * _PUBLISHED_DECAY ** (lag - _PUBLISHED_LAG)),
    }
    weights = {name: relevance * weight for name, weight in weights.items()}
    excess = pl.sum_horizontal(weight * (pl.col(name) - 1) for name, weight in weights.items())
    precision = pl.sum_horizontal(
        weight * pl.col(name).is_not_null() for name, weight in weights.items()
    )
    history = teams.join(pl.select(lag=pl.int_range(_WINDOW_SEASONS)), how="cross")
    return (
        teams.select(*TEAM_SEASON, "park", "franchise", "year")
        .join(history.with_columns(year=pl.col("year") + lag), on=["franchise", "year"])
        .sort("lag", "team_right")
        .with_columns(excess=excess, precision=precision)
        .group_by(TEAM_SEASON)
        .agg(park_factor=1 + pl.col("excess").sum() / (1 + pl.col("precision").sum()))
    )


def _join_factors(dataset: Dataset, stints: pl.DataFrame, factors: pl.DataFrame) -> pl.DataFrame:
    """Add `park_factor`. A season in progress without its own has the previous season's."""
    current = dataset.season_in_progress
    if current is not None and current not in factors["season"]:
        carried = factors.filter(season=current - 1).with_columns(pl.col("season") + 1)
        factors = pl.concat([factors, carried])
    return join_left(stints, factors, TEAM_SEASON).with_columns(pl.col("park_factor").fill_null(1))


def add_park_factors(dataset: Dataset, stints: pl.DataFrame) -> pl.DataFrame:
    """Add `park_factor` as known at the end of each stint's season, 1 where unknown."""
    return _join_factors(dataset, stints, derive_park_factors(dataset))


def add_retrospective_park_factors(
    dataset: Dataset, stints: pl.DataFrame, role: str
) -> pl.DataFrame:
    """Add the role's published `park_factor`, else the derived one. No forecast may use it."""
    factors = (
        _select_teams(dataset)
        .join(derive_park_factors(dataset), on=TEAM_SEASON, nulls_equal=True)
        .select(
            *TEAM_SEASON, park_factor=_get_published_factor(role).fill_null(pl.col("park_factor"))
        )
    )
    return _join_factors(dataset, stints, factors)
