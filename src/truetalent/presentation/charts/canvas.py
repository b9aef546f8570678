"""Where a chart is drawn: on a figure of its own, or on the caller's axes."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from truetalent.presentation.charts.style import GREY, TEXT_COLOR, apply_style, serialize_figure
from truetalent.presentation.text_table import sanitize_text

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

# Aliases are evaluated lazily, so signatures can be inspected without importing Matplotlib.
type Axes = matplotlib.axes.Axes
type Figure = matplotlib.figure.Figure
type Chart = Callable[[Canvas], None]

# More rows than this make a picture too tall to view.
_ROW_LIMIT = 200


@dataclass(frozen=True)
class Canvas:
    """A `figure` that the chart may lay out, unless `host` is the part that it must stay in.

    `top` is the number of rows that was asked for, and `source` the data's name.
    """

    figure: Figure
    host: Axes | None = None
    top: int | None = None
    source: str = ""

    def add_panels(
        self, size: tuple[float, float], count: int = 1, column_count: int = 1, **sharing: bool
    ) -> list[Axes]:
        """Return `count` axes, row by row. `size` is in inches; `sharing` is sharex or sharey."""
        row_count, panels = -(-count // column_count), list[Axes]()
        if self.host is None:
            self.figure.set_size_inches(*size)
        elif count == 1:
            return [self.host]
        else:
            self.host.set_axis_off()
        for index in range(count):
            shared: dict[str, Any] = dict.fromkeys(sharing, panels[0]) if panels else {}
            if self.host is None:
                panels.append(self.figure.add_subplot(row_count, column_count, index + 1, **shared))
                continue
            (row, column), width, height = (
                divmod(index, column_count),
                1 / column_count,
                1 / row_count,
            )
            bounds = ((column + 0.15) * width, 1 - (row + 0.85) * height, 0.8 * width, 0.7 * height)
            panels.append(self.host.inset_axes(bounds, **shared))
        return panels

    def get_row_limit(self, default: int) -> int:
        """Return how many rows a ranked chart draws."""
        return min(self.top or default, _ROW_LIMIT)

    def add_axes(self, height: float = 5) -> Axes:
        """Return the axes of a chart with one panel."""
        return self.add_panels((8, height))[0]

    def label_panels(self, panels: Sequence[Axes], x: str, y: str) -> None:
        """Label the axes that all `panels` have in common."""
        if self.host is None:
            self.figure.supxlabel(x, size=10)
            self.figure.supylabel(y, size=10)
        else:
            panels[-1].set_xlabel(x)
            panels[0].set_ylabel(y)

    def add_legend(self, axes: Axes) -> None:
        """Add the legend of `axes` below all the panels."""
        handles, labels = axes.get_legend_handles_labels()
        if self.host is None:
            self.figure.legend(handles, labels, loc="outside lower center", ncols=2)
        else:
            axes.legend(handles, labels)

    def add_titles(self, title: str, subtitle: str) -> None:
        """Add a bold title and a grey subtitle above the axes. Call it last."""
        if self.host is not None:
            self.host.set_title(sanitize_text(title), pad=24, weight="bold")
            return
        figure = self.figure
        width, height = figure.get_size_inches()
        offset = 0.12
        styles = ((title, 13, "bold", TEXT_COLOR), (subtitle, 9.5, "normal", GREY))
        for text, size, weight, color in styles:
            lines = textwrap.wrap(
                sanitize_text(text), int(width * (125 if size < 12 else 108) / size)
            )
            figure.text(
                0.012,
                1 - offset / height,
                "\n".join(lines),
                size=size,
                va="top",
                weight=weight,
                color=color,
            )
            offset += len(lines) * size / 72 * 1.2 + 0.06
        credit = f"Data: {sanitize_text(self.source)[:90]}. " if self.source else ""
        figure.text(0.012, 0.06 / height, f"{credit}Made with truetalent.", size=7.5, color=GREY)
        bottom = 0.2 / height
        figure.set_layout_engine(
            "constrained", rect=(0, bottom, 0.99, 1 - offset / height - bottom)
        )


def draw_chart(
    chart: Chart, host: Axes | None = None, top: int | None = None, source: str = ""
) -> Figure:
    """Draw `chart` on `host`, or else on a new figure outside pyplot's global state."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with apply_style(keeps_host_style=host is not None):
        figure = None if host is None else host.get_figure(root=True)
        if figure is None:
            figure = Figure(layout="constrained")
            FigureCanvasAgg(figure)
            # Notebooks display a figure through this hook unless pyplot has been imported.
            vars(figure)["_repr_png_"] = partial(serialize_figure, figure, "png")
        chart(Canvas(figure, host, top, source))
        # Ticks are created on first use, from the settings in effect then.
        for axes in figure.axes if host is None else ():
            axes.xaxis.get_major_ticks(1)
            axes.yaxis.get_major_ticks(1)
    return figure
