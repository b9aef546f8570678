"""The value that every command's function returns."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import drop_undownloaded_columns
from truetalent.options import check_integer
from truetalent.output_files import (
    CHART_EXTENSIONS,
    TABLE_EXTENSIONS,
    OutputPath,
    check_output_path,
    write_atomically,
)
from truetalent.presentation.charts.canvas import Axes, Chart, Figure, draw_chart
from truetalent.presentation.charts.style import serialize_figure
from truetalent.presentation.display_names import TeamCodes, apply_display_names, list_team_codes
from truetalent.presentation.export import serialize_frame
from truetalent.presentation.notations import describe_column
from truetalent.presentation.sorting import resolve_sort_column
from truetalent.presentation.text_table import Column, format_html_table, format_table, wrap_text
from truetalent.talent.prior import Prior

if TYPE_CHECKING:
    import pandas as pd

type PandasFrame = pd.DataFrame

DEFAULT_TOP = 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """What a command returns: rows, how to display them, and what was fitted to produce them.

    A result can be pickled, and passed to another function as `data`.

    Attributes:
        frame: Every row.
        title: The heading of the table.
        columns: The columns that the table shows.
        chart: The function that draws the chart.
        notes: Caveats and explanations.
        method: The names of the methods used.
        population: The players whom the estimates were fitted to.
        prior: The fitted prior, where there is exactly one.
        fits: Fitted values, such as each season's prior or a simulation's draws.
        input_paths: The files that were read, which no output may replace.
        display_frame: Rows that replace `frame` in tables only.
        default_top: The number of rows that a table shows.
        details: Further tables, by name.
        workbook: The function that lays out an .xlsx file, in place of one sheet of `frame`.
        sort: The requested order, whose column the table shows.
        team_codes: The codes that tables show in place of the data's own.
        source: The data's name, which charts state.
    """

    frame: pl.DataFrame
    title: str
    columns: tuple[Column, ...]
    chart: Chart
    notes: tuple[str, ...] = ()
    method: str | None = None
    population: str | None = None
    prior: Prior | None = None
    fits: Mapping[Any, Any] = field(default_factory=dict)
    input_paths: tuple[Path, ...] = ()
    display_frame: pl.DataFrame | None = None
    default_top: int = DEFAULT_TOP
    details: Mapping[str, Result] = field(default_factory=dict)
    workbook: Callable[[Result], bytes] | None = None
    sort: str | None = None
    team_codes: TeamCodes = field(default_factory=dict)
    source: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "frame", drop_undownloaded_columns(self.frame))
        object.__setattr__(self, "notes", tuple(filter(None, dict.fromkeys(self.notes))))

    def add_sources(self, *datasets: Dataset, paths: Sequence[Path] = ()) -> Result:
        """Return the result with the notes and files of `datasets`, and other input `paths`."""
        codes = list_team_codes(datasets[0]) if datasets and "team" in self.frame else {}
        return replace(
            self,
            team_codes=codes,
            details={key: replace(table, team_codes=codes) for key, table in self.details.items()},
            source=", ".join(dict.fromkeys(dataset.source for dataset in datasets)),
            notes=(*self.notes, *(note for dataset in datasets for note in dataset.notes)),
            input_paths=(*paths, *(path for dataset in datasets for path in dataset.paths)),
        )

    def to_polars(self) -> pl.DataFrame:
        """Return every row at full precision."""
        return self.frame.clone()

    def to_pandas(self) -> PandasFrame:
        """Return every row at full precision."""
        return self.frame.to_pandas()

    def plot(
        self, path: OutputPath | None = None, *, ax: Axes | None = None, top: int | None = None
    ) -> Figure:
        """Draw the chart, and return its Matplotlib figure.

        Parameters:
            path: A .png, .svg or .pdf file to write the figure to.
            ax: Your own axes to draw on. A chart of several panels divides their area.
            top: The number of rows that a ranked chart shows.
        """
        check_integer("top", top, 1)
        figure = draw_chart(self.chart, ax, top, self.source)
        if path is not None:
            path = check_output_path(path, CHART_EXTENSIONS, self.input_paths)
            write_atomically(path, serialize_figure(figure, path.suffix[1:].lower()))
        return figure

    def write(self, path: OutputPath) -> None:
        """Write every row to `path`, as .csv, .json, .xlsx or .parquet."""
        path = check_output_path(path, TABLE_EXTENSIONS, self.input_paths)
        file_format = path.suffix[1:].lower()
        if file_format == "xlsx" and self.workbook is not None:
            write_atomically(path, self.workbook(self))
        else:
            write_atomically(path, serialize_frame(self.frame, file_format))

    def list_notes(self) -> list[str]:
        """Return the population statement and the caveats."""
        population = [f"Population: {self.population}."] if self.population else []
        return [*population, *self.notes]

    def _list_columns(self) -> list[Column]:
        """Return `columns`, and make sure of the one that the rows were asked to be sorted by."""
        if not self.sort or not self.columns:
            return list(self.columns)
        name = resolve_sort_column(self.frame, self.sort)
        if name not in (column.name for column in self.columns):
            return [*self.columns, describe_column(self.frame, name, self.columns)]
        return [
            replace(column, is_optional=False, is_shown=True) if column.name == name else column
            for column in self.columns
        ]

    def _select_top(self, top: int | None) -> tuple[pl.DataFrame, list[str]]:
        """Return the rows to display and the lines to print under them."""
        rows = self.frame if self.display_frame is None else self.display_frame
        shown = apply_display_names(rows.head(top or self.default_top), self.team_codes)
        remainder = f"Showing {shown.height:,} of {rows.height:,} rows; `top=N` shows more."
        is_truncated = bool(self.columns) and shown.height < rows.height
        return shown, [remainder, *self.list_notes()] if is_truncated else self.list_notes()

    def format_text(self, top: int | None = None, format_note: Callable[[str], str] = str) -> str:
        """Return an 80-column table with its title and notes.

        Parameters:
            top: The number of rows. Default: 20.
            format_note: A function that rewords each note.
        """
        rows, notes = self._select_top(top)
        table = format_table(rows, self._list_columns()) if self.columns else ""
        details = (detail.format_text(top, format_note) for detail in self.details.values())
        parts = (
            wrap_text(self.title),
            table,
            *details,
            wrap_text("\n".join(map(format_note, notes))),
        )
        return "\n\n".join(filter(None, parts))

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return self.format_text()

    def _repr_html_(self) -> str:
        rows, notes = self._select_top(None)
        footer = "<br>".join(map(html.escape, notes))
        table = format_html_table(rows, self._list_columns())
        table += "".join(detail._repr_html_() for detail in self.details.values())
        return f"<p><b>{html.escape(self.title)}</b></p>{table}<p><small>{footer}</small></p>"
