"""One source's tables, and the values derived from them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate

import polars as pl

from truetalent.data.imputation import Imputation
from truetalent.data.schema import SCHEMAS, conform_table
from truetalent.options import check_choice
from truetalent.roles import ROLES

# Results that `memoize` keeps for each function and dataset.
_MEMO_SIZE = 4


@dataclass(frozen=True, eq=False)
class Dataset:
    """The tables of one source, each loaded on first use. `load_dataset` returns one.

    Attributes:
        source: The name that messages use.
        loaders: A function that returns each table, by table name.
        paths: The files that were read, which no output may replace.
        reading_log: What the reader recognized, merged and dropped.
        notes: Caveats that every result repeats.
        season_in_progress: A partial season, which may cover only some of the league's players.
        is_builtin: Whether the source is the built-in database.
        player_notes: For each of `notes` that lists players, its wording by `player_id`.
        imputations: In the result of `get_imputed`, each role's uncertainty about its counts.
    """

    source: str
    loaders: Mapping[str, Callable[[], pl.DataFrame]] = field(repr=False)
    paths: tuple[Path, ...] = ()
    reading_log: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    season_in_progress: int | None = None
    is_builtin: bool = False
    player_notes: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    imputations: Mapping[str, Imputation] = field(default_factory=dict, repr=False)
    _imputed: Dataset | None = field(default=None, init=False, repr=False)
    _tables: dict[str, pl.DataFrame] = field(default_factory=dict, init=False, repr=False)
    _memos: dict[str, dict[Hashable, Any]] = field(default_factory=dict, init=False, repr=False)

    def has_table(self, table_name: str) -> bool:
        """Return whether the source provides `table_name`, without loading it."""
        return table_name in self.loaders

    def get_table(self, table_name: str) -> pl.DataFrame:
        """Return a copy of the table `table_name`, with no rows if the source lacks it.

        "batting" and "pitching" have one row per stint.
        """
        if table_name not in self.loaders:
            return pl.DataFrame(schema=SCHEMAS[check_choice("table_name", table_name, SCHEMAS)])
        if table_name not in self._tables:
            table = self.loaders[table_name]()
            # Expected counts are fractional.
            is_imputed = table_name in self.imputations
            self._tables[table_name] = table if is_imputed else conform_table(table, table_name)
        return self._tables[table_name].clone()

    def get_imputed(self) -> Dataset:
        """Return the dataset that projections and WAR read, in which an update lacks no count."""
        return self._imputed or self

    def set_imputed(self, imputed: Dataset) -> Dataset:
        """Return a copy whose `get_imputed` is `imputed`. A further `replace` discards that."""
        dataset = replace(self)
        object.__setattr__(dataset, "_imputed", imputed)
        return dataset

    def select_player_notes(self, player_id: str) -> Dataset:
        """Return the dataset without the notes that concern only others than `player_id`."""
        notes = (self.player_notes.get(n, {player_id: n}).get(player_id) for n in self.notes)
        return replace(self, notes=tuple(filter(None, notes)))

    def list_seasons(self, *table_names: str) -> list[int | None]:
        """Return the sorted seasons of `table_names`, by default batting and pitching.

        None, for rows without a season, comes first.
        """
        seasons = pl.concat(self.get_table(name)["season"] for name in table_names or ROLES)
        return seasons.unique().sort().to_list()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memos": {}, "_tables": {} if self.is_builtin else self._tables}


def memoize[**P, R](
    function: Callable[Concatenate[Dataset, P], R],
) -> Callable[Concatenate[Dataset, P], R]:
    """Keep `function`'s latest results in its dataset, keyed by the other arguments' values.

    A result must not refer to the dataset, so that both are released together.
    """

    @wraps(function)
    def get_result(dataset: Dataset, /, *args: P.args, **kwargs: P.kwargs) -> R:
        memo, key = dataset._memos.setdefault(function.__name__, {}), (args, *kwargs.items())
        result: R | None = memo.pop(key, None)
        memo[key] = result = function(dataset, *args, **kwargs) if result is None else result
        for stale_key in list(memo)[:-_MEMO_SIZE]:
            memo.pop(stale_key, None)
        return result

    return get_result
