"""The league that lines are valued against: their own, the built-in one or `baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.league_coverage import PARTIAL_FILE, find_partial_seasons, merge_datasets
from truetalent.data.lines import match_seasons
from truetalent.data.season_progress import represents_league
from truetalent.errors import InputError, InsufficientDataError
from truetalent.options import describe_seasons
from truetalent.providers.major_leaguers import recognize_major_leaguers
from truetalent.roles import ROLES

type SeasonMap = Mapping[int | None, int | None]


@dataclass(frozen=True)
class ReferenceLeague:
    """`dataset` has the lines to value, and `league` their baseline, under the same seasons.

    `combined` has both, as the population for parks and talent. `labels` has the league's own name
    for each of the dataset's seasons that it covers.
    """

    dataset: Dataset
    league: Dataset
    combined: Dataset
    labels: SeasonMap

    @classmethod
    def from_league(cls, league: Dataset) -> Self:
        """Return the reference of a dataset that is its own baseline."""
        return cls(league, league, league, {season: season for season in league.list_seasons()})

    @property
    def is_external(self) -> bool:
        """Whether the league is another dataset."""
        return self.league is not self.dataset

    def get_sources(self, seasons: Collection[int | None]) -> SeasonMap:
        """Return each season's baseline season: itself or, if partly listed, the one before."""
        current = self.dataset.season_in_progress
        roles = (role for role in ROLES if current in self.dataset.list_seasons(role))
        if (
            current is None
            or current not in seasons
            or (not self.is_external and all(represents_league(self.dataset, r) for r in roles))
        ):
            return {season: season for season in seasons}
        earlier = (year for year in self.league.list_seasons() if year and year < current)
        previous = max(earlier, default=current)
        return {season: previous if season == current else season for season in seasons}

    def check_seasons(self, seasons: Collection[int | None]) -> None:
        """Raise if the league lacks one of `seasons`."""
        if missing := [season for season in seasons if season not in self.labels]:
            raise InputError(
                f"The baseline {self.league.source} has no batting or pitching lines for "
                f"{describe_seasons(missing) or self.dataset.source}. "
                "Give `baseline` that season's league."
            )

    def find_partial_seasons(self, role: str) -> frozenset[int | None]:
        """Return the seasons in which the role has no league to be measured against."""
        return frozenset() if self.is_external else find_partial_seasons(self.dataset, role)

    def select_league_seasons(
        self, role: str, seasons: Collection[int | None]
    ) -> tuple[int | None, ...]:
        """Return the baseline seasons of `seasons`. Raise if one has no league."""
        self.check_seasons(seasons)
        if partial_seasons := self.find_partial_seasons(role).intersection(seasons):
            years = describe_seasons(partial_seasons)
            raise InsufficientDataError(
                f"{self.dataset.source} holds {PARTIAL_FILE}"
                f"{years and ' in ' + years}, and only a league has a replacement level. "
                "Give the league's lines as `baseline`."
            )
        return tuple(dict.fromkeys(self.get_sources(seasons).values()))


def _map_league_seasons(dataset: Dataset, league: Dataset) -> SeasonMap:
    """Map each season to itself, or else to the league's only or, if unlabelled, latest one."""
    available = league.list_seasons()
    labels = {
        season: season if season in available else available[-1]
        for season in dataset.list_seasons()
        if season in available or len(available) == 1 or (season is None and available)
    }
    current = dataset.season_in_progress
    if current is not None and current - 1 in available:
        labels[current] = current
    return labels


def _relabel_table(league: Dataset, labels: SeasonMap, table_name: str) -> pl.DataFrame:
    table = league.get_table(table_name)
    if "season" not in table:
        return table
    return pl.concat(
        table.filter(match_seasons([label])).with_columns(season=pl.lit(season, pl.Int64))
        for season, label in labels.items()
    )


def build_reference_league(dataset: Dataset, baseline: Dataset | None = None) -> ReferenceLeague:
    """Return the reference of `dataset`. Recognized major-leaguers get their season, if unknown."""
    dataset = dataset.get_imputed()
    is_builtin = baseline is None or baseline.is_builtin
    if is_builtin and (recognition := recognize_major_leaguers(dataset)):
        dataset, baseline = recognition.dataset, recognition.league
        labels = _map_league_seasons(dataset, baseline)
        return ReferenceLeague(dataset, baseline, recognition.combined.get_imputed(), labels)
    if baseline is None:
        return ReferenceLeague.from_league(dataset)
    labels = _map_league_seasons(dataset, baseline)
    if any(season != label for season, label in labels.items()):
        loaders = {
            name: partial(_relabel_table, baseline, labels, name) for name in baseline.loaders
        }
        baseline = replace(baseline, loaders=loaders, is_builtin=False)
    return ReferenceLeague(dataset, baseline, merge_datasets(dataset, baseline), labels)
