"""The value that every command's function returns."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from truetalent.output.charts.style import Chart, draw_chart, serialize_figure
from truetalent.output.export import serialize_frame
from truetalent.output.files import (
    CHART_EXTENSIONS,
    TABLE_EXTENSIONS,
    OutputPath,
    check_output_path,
    write_atomically,
)
from truetalent.output.table import Column, format_html_table, format_table, wrap_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

DEFAULT_TOP = 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """Rows, how to display them, and what was fitted to produce them.

    `display_frame` replaces `frame` in tables only, and `details` are further tables, by name.
    `fits` holds fitted values, such as each season's prior.
    """

    frame: pl.DataFrame
    title: str
    columns: tuple[Column, ...]
    chart: Chart
    notes: tuple[str, ...] = ()
    method: str | None = None
    population: str | None = None
    prior: Any = None
    fits: Mapping[Any, Any] = field(default_factory=dict)
    input_paths: tuple[Path, ...] = ()
    display_frame: pl.DataFrame | None = None
    default_top: int = DEFAULT_TOP
    details: Mapping[str, Result] = field(default_factory=dict)

    def to_polars(self) -> pl.DataFrame:
        """Return every row at full precision."""
        return self.frame.clone()

    def to_pandas(self) -> pd.DataFrame:
        """Return every row at full precision."""
        return self.frame.to_pandas()

    def plot(self, path: OutputPath | None = None) -> Figure:
        """Return the chart and, with `path`, also write it as .png, .svg or .pdf."""
        figure = draw_chart(self.chart)
        if path is not None:
            path = check_output_path(path, CHART_EXTENSIONS, self.input_paths)
            write_atomically(path, serialize_figure(figure, path.suffix[1:].lower()))
        return figure

    def write(self, path: OutputPath) -> None:
        """Write every row as .csv, .json, .xlsx or .parquet."""
        path = check_output_path(path, TABLE_EXTENSIONS, self.input_paths)
        write_atomically(path, serialize_frame(self.frame, path.suffix[1:].lower()))

    def list_notes(self) -> list[str]:
        """Return the population statement and the caveats."""
        population = [f"Population: {self.population}."] if self.population else []
        return [*population, *dict.fromkeys(self.notes)]

    def select_top(self, top: int | None) -> tuple[pl.DataFrame, list[str]]:
        """Return the rows to display and the lines to print under them."""
        rows = self.frame if self.display_frame is None else self.display_frame
        shown = rows.head(top or self.default_top)
        remainder = f"Showing {shown.height:,} of {rows.height:,} rows; --top N shows more."
        is_truncated = bool(self.columns) and shown.height < rows.height
        return shown, [remainder] * is_truncated + self.list_notes()

    def format_text(self, top: int | None = None) -> str:
        """Return the first `top` rows as an 80-column table with its title and notes."""
        rows, notes = self.select_top(top)
        table = format_table(rows, self.columns) if self.columns else ""
        details = (detail.format_text(top) for detail in self.details.values())
        parts = wrap_text(self.title), table, *details, wrap_text("\n".join(notes))
        return "\n\n".join(filter(None, parts))

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return self.format_text()

    def _repr_html_(self) -> str:
        rows, notes = self.select_top(None)
        footer = "<br>".join(map(html.escape, notes))
        table = format_html_table(rows, self.columns)
        table += "".join(detail._repr_html_() for detail in self.details.values())
        return f"<p><b>{html.escape(self.title)}</b></p>{table}<p><small>{footer}</small></p>"
