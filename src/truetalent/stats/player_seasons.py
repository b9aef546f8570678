"""Player-seasons with their run environment, park and stats: what every estimator reads."""

from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import build_lines
from truetalent.data.population import POPULATION_KEYS, Population, select_population_stints
from truetalent.options import describe_seasons, join_title
from truetalent.stats.columns import add_stats
from truetalent.stats.environment import add_environment, derive_environment
from truetalent.stats.parks import add_park_factors


@dataclass(frozen=True, eq=False, repr=False)
class PlayerSeasons:
    """One role's lines. `load_player_seasons` returns them.

    Attributes:
        dataset: The source, which has the players' other seasons too.
        population: The role, seasons and leagues that were selected.
        frame: One row per player, season and league group, with every count and stat.
    """

    dataset: Dataset
    population: Population
    frame: pl.DataFrame

    @property
    def role(self) -> str:
        """Batting or pitching."""
        return self.population.role

    def filter(self, *predicates: pl.Expr, **constraints: Any) -> Self:
        """Return the lines that match Polars `predicates` and column=value `constraints`."""
        return replace(self, frame=self.frame.filter(*predicates, **constraints))

    def split_populations(self) -> dict[tuple[Any, ...], Self]:
        """Return each population's lines, by league group, season and membership of the role."""
        frames = self.frame.sort(*POPULATION_KEYS, "player_id").partition_by(
            POPULATION_KEYS, as_dict=True
        )
        return {key: replace(self, frame=frame) for key, frame in frames.items()}

    def select_peers(self, rows: pl.DataFrame) -> Self:
        """Return the whole of each population that `rows` has a line of."""
        peers = self.frame.join(
            rows, on=POPULATION_KEYS, how="semi", nulls_equal=True, maintain_order="left"
        )
        return replace(self, frame=peers)

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        seasons = describe_seasons(self.population.seasons)
        return (
            f"<{join_title(f'{len(self):,} {self.role} lines of {self.dataset.source}', seasons)}>"
        )


@memoize
def _build_frame(dataset: Dataset, population: Population) -> pl.DataFrame:
    stints = add_park_factors(dataset, select_population_stints(dataset, population))
    environment = derive_environment(dataset, population.role, population.seasons)
    return add_environment(build_lines(dataset, stints, population.role), environment)


def build_player_seasons(dataset: Dataset, population: Population) -> PlayerSeasons:
    """Return the lines of every league group and both memberships of the role."""
    frame = _build_frame(dataset, replace(population, min_trials=None))
    return PlayerSeasons(dataset, population, add_stats(frame, population.role))
