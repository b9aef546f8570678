"""The style that all charts share."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from truetalent.output.table import format_value, sanitize_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# A chart draws on an empty figure, whose size it may change.
type Chart = Callable[[Figure], None]

# Okabe and Ito's palette, which colour-blind readers can distinguish.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY_BLUE = PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"),
)
GREY, LIGHT_GREY, TEXT_COLOR = "#6B6B6B", "#D4D4D4", "#222222"
_CJK_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Apple SD Gothic Neo",
    "Yu Gothic",
    "Malgun Gothic",
)
_PARAMETERS: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 10,
    "grid.color": "#ECECEC",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "truetalent",
    "text.color": TEXT_COLOR,
    # A "$" in a user's text is not TeX.
    "text.parse_math": False,
}
# Without a creation date, the same input gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


@contextmanager
def _apply_style() -> Iterator[None]:
    import matplotlib
    from matplotlib.font_manager import get_font_names

    fonts = ["DejaVu Sans", *(font for font in _CJK_FONTS if font in get_font_names())]
    parameters: Any = _PARAMETERS | {"font.family": fonts}
    with matplotlib.rc_context(parameters), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def draw_chart(chart: Chart) -> Figure:
    """Return a new figure with `chart` drawn on it, outside pyplot's global state."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with _apply_style():
        figure = Figure(figsize=(8, 5), layout="constrained")
        FigureCanvasAgg(figure)
        chart(figure)
    # Notebooks display a figure through this hook unless pyplot has been imported.
    vars(figure)["_repr_png_"] = lambda: serialize_figure(figure, "png")
    return figure


def serialize_figure(figure: Figure, file_format: str) -> bytes:
    """Return `figure` as the bytes of a png, svg or pdf file."""
    buffer = io.BytesIO()
    with _apply_style():
        figure.savefig(buffer, format=file_format, metadata=_METADATA.get(file_format))
    return buffer.getvalue()


def add_titles(figure: Figure, title: str, subtitle: str) -> None:
    """Add a bold title and a grey subtitle above the axes. Call it after setting the size."""
    width, height = figure.get_size_inches()
    offset = 0.12
    styles = ((title, 13, "bold", TEXT_COLOR), (subtitle, 9.5, "normal", GREY))
    for text, size, weight, color in styles:
        lines = textwrap.wrap(sanitize_text(text), int(width * (125 if size < 12 else 108) / size))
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
    figure.set_layout_engine("constrained", rect=(0, 0, 0.99, 1 - offset / height))


def format_axis(axis: Axis, notation: str) -> None:
    """Label ticks in a table notation, such as .312; "integer" also keeps ticks whole."""
    from matplotlib.ticker import MaxNLocator

    is_integer = notation == "integer"
    axis.set_major_locator(
        MaxNLocator("auto", steps=[1, 2, 5, 10], integer=is_integer, min_n_ticks=1)
    )
    axis.set_major_formatter(lambda value, _: format_value(value, notation))


def shorten_label(label: object) -> str:
    """Return a user's text as a single-line label of at most 30 characters."""
    text = sanitize_text(str(label))
    return text if len(text) <= 30 else text[:29] + "…"


def label_points(axes: Axes, labels: Sequence[str], points: Sequence[tuple[float, float]]) -> None:
    """Label points in priority order, omitting a label that has no free position. Call it last."""
    from matplotlib.patheffects import withStroke
    from matplotlib.transforms import Bbox

    axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    legend = axes.get_legend()
    occupied = [legend.get_window_extent()] if legend else []
    occupied += [Bbox([center - 3, center + 3]) for center in map(axes.transData.transform, points)]
    for label, point in zip(labels, points, strict=True):
        annotation = axes.annotate(
            shorten_label(label), point, (0, 0), textcoords="offset points", size=8, in_layout=False
        )
        annotation.set_path_effects([withStroke(linewidth=2.5, foreground="white")])
        for x, y in ((5, 3), (-5, 3), (5, -10), (-5, -10)):
            annotation.set(position=(x, y), horizontalalignment="left" if x > 0 else "right")
            box = annotation.get_window_extent()
            is_inside = axes.bbox.count_contains(box.corners()) == len(box.corners())
            if is_inside and not box.count_overlaps(occupied):
                occupied.append(box)
                break
        else:
            annotation.remove()
