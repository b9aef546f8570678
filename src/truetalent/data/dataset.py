"""One source's tables, and the values derived from them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate

import polars as pl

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
    """

    source: str
    loaders: Mapping[str, Callable[[], pl.DataFrame]] = field(repr=False)
    paths: tuple[Path, ...] = ()
    reading_log: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    season_in_progress: int | None = None
    is_builtin: bool = False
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
            self._tables[table_name] = conform_table(self.loaders[table_name](), table_name)
        return self._tables[table_name].clone()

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
