"""The style that all charts share."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from truetalent.presentation.text_table import format_value, sanitize_text
from truetalent.stats.registry import Stat

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure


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
}
# A "$" in a user's text is not TeX.
_TEXT_PARAMETERS: dict[str, Any] = {"text.parse_math": False, "text.usetex": False}
# Matplotlib's settings are global: overlapping contexts would restore each other's.
_STYLE_LOCK = RLock()
# Without a creation date, the same input gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


@contextmanager
def apply_style(*, keeps_host_style: bool = False) -> Iterator[None]:
    """Apply the charts' settings to Matplotlib's defaults, and restore the host's afterwards.

    With `keeps_host_style`, only the settings that keep users' text literal apply.
    """
    from matplotlib import style
    from matplotlib.font_manager import get_font_names

    fonts = ["DejaVu Sans", *(font for font in _CJK_FONTS if font in get_font_names())]
    styles: Any = [] if keeps_host_style else ["default", _PARAMETERS]
    styles.append(_TEXT_PARAMETERS | {"font.family": fonts})
    with _STYLE_LOCK, style.context(styles), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class StatStyle(NamedTuple):
    """What a chart needs of a stat. A result holds no formula, so that any process can load it."""

    name: str
    role: str
    label: str
    notation: str
    higher_is_better: bool

    @classmethod
    def from_stat(cls, stat: Stat) -> Self:
        """Return the style of `stat`."""
        return cls(stat.name, stat.role, stat.label, stat.notation, stat.higher_is_better)


def serialize_figure(figure: Figure, file_format: str) -> bytes:
    """Return `figure` as the bytes of a png, svg or pdf file."""
    buffer = io.BytesIO()
    with apply_style():
        figure.savefig(buffer, format=file_format, metadata=_METADATA.get(file_format))
    return buffer.getvalue()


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
