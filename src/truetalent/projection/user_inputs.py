"""The files with which a user revises a projection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from truetalent.errors import InputError
from truetalent.options import refuse_options
from truetalent.providers.arguments import ColumnMap, Sources, list_paths

DEFAULT_BLEND_WEIGHT = 0.5
_OUTCOMES = "^(h|hr|so|bb|er|reported_.*)$"


@dataclass(frozen=True)
class UserInputs:
    """Each role's tables from `read_forecast_files`, and the files that they came from."""

    playing_time: Mapping[str, Sequence[pl.DataFrame]] = field(default_factory=dict)
    blend: Mapping[str, Sequence[pl.DataFrame]] = field(default_factory=dict)
    blend_weight: float = DEFAULT_BLEND_WEIGHT
    paths: Sequence[Path] = ()

    @property
    def roles(self) -> set[str]:
        """The roles that any file has."""
        return {*self.playing_time, *self.blend}

    def imply_roles(self, roles: Sequence[str]) -> Sequence[str]:
        """Narrow `roles` to those that each parameter has rows of, if any remain."""
        given = [tables for tables in (self.playing_time, self.blend) if tables]
        return [role for role in roles if all(role in tables for tables in given)] or roles

    def refuse(self, reason: str) -> None:
        """Raise if any file is given. `reason` completes "`name` does not apply"."""
        refuse_options(reason, playing_time=self.playing_time, blend=self.blend)

    def check_roles(self, roles: Sequence[str]) -> None:
        """Refuse a parameter that has no rows of `roles`."""
        for name, tables in (("playing_time", self.playing_time), ("blend", self.blend)):
            if tables and not tables.keys() & roles:
                raise InputError(f"`{name}` has no {' or '.join(roles)} rows. Check the file.")


def read_user_inputs(
    playing_time: Sources | None,
    blend: Sources | None,
    blend_weight: float | None,
    column: ColumnMap,
    encoding: str | None,
) -> UserInputs:
    """Read and validate the parameters of the same names."""
    if blend is None:
        refuse_options("without `blend`", blend_weight=blend_weight)
    weight = DEFAULT_BLEND_WEIGHT if blend_weight is None else blend_weight
    if not 0 <= weight <= 1:
        raise InputError(f"`blend_weight` must be from 0 to 1, such as 0.5; got {weight}.")
    if playing_time is None and blend is None:
        return UserInputs()
    # The file readers take time to import.
    from truetalent.providers.forecast_files import read_forecast_files

    times, blends = (
        {} if sources is None else read_forecast_files(name, sources, column, encoding)
        for name, sources in (("playing_time", playing_time), ("blend", blend))
    )
    for table in (table for tables in blends.values() for table in tables):
        if not any(column.count() for column in table.select(_OUTCOMES)):
            raise InputError(
                f"{table['source'][0]} has no projected outcomes, such as H, HR, SO, AVG or ERA, "
                "to `blend`. Give it as `playing_time`."
            )
    return UserInputs(times, blends, weight, [*list_paths(playing_time), *list_paths(blend)])
