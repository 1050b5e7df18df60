"""The one look of every figure, and saving it the same way each time."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pca_cli.pca.model import Model
from pca_cli.wording import printable

# Okabe and Ito's colours, then three of Paul Tol's; both sets are made for colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#222222", "#999933", "#882255", "#888888")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "p", "h", "*")
INK, FAINT, ACCENT = "#222222", "#BBBBBB", "#D55E00"
GRADIENT = "viridis"
SIZE = (6.0, 4.4)  # inches
FORMATS = ("svg", "png", "pdf")

_CJK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "Droid Sans Fallback", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei"),
    *("Arial Unicode MS", "AR PL UMing CN"),
)
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar
    "font.size": 9.5,
    "figure.constrained_layout.w_pad": 0.07,
    "figure.constrained_layout.h_pad": 0.07,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 6),
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.title_fontsize": 9,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.0,
    "svg.fonttype": "none",  # text stays text, for editing and searching
    "svg.hashsalt": "pcactl",
    "pdf.fonttype": 42,
}


@contextmanager
def drawing(notes: list[str]) -> Iterator[None]:
    """Figures are made and saved within this, whatever the user's own matplotlib settings."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *[name for name in _CJK_FONTS if name in installed][:1], "sans-serif"]
    with matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_SETTINGS, "font.family": fonts})
        yield
    if any("missing from" in str(warning.message) for warning in caught):
        notes.append(
            "No installed font has all the characters in the names. Install one, such as Noto Sans CJK, and delete "
            f"matplotlib's font list in {matplotlib.get_cachedir()}."
        )


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    figure = Figure(figsize=size, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def settle(figure: Figure) -> None:
    """Fix the layout, so that what is then placed by position stays where it was put."""
    if figure.get_constrained_layout():
        figure.draw_without_rendering()
        figure.draw_without_rendering()  # equal units and the layout each move the other
        figure.set_layout_engine("none")


def saved(figure: Figure, form: str, dpi: int) -> bytes:
    settle(figure)
    buffer = io.BytesIO()
    undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form, {})
    figure.savefig(buffer, format=form, dpi=dpi, metadata=undated)
    return buffer.getvalue()


def short(name: str, most: int = 26) -> str:
    """Long names lose their middle, since they often differ only at the end."""
    name = printable(name).strip()
    return name if len(name) <= most else f"{name[: most * 3 // 5]}…{name[-(most - most * 3 // 5 - 1) :]}"


def short_names(names: Sequence[str], most: int = 26) -> list[str]:
    """Shortened together, so that they can still be told apart."""
    shown = [short(name, most) for name in names]
    if len(set(shown)) < len(set(names)):
        # Survey questions share their opening and their ending, so those go first.
        words = [name.split() for name in names]
        start = _shared(words)
        end = _shared([some[start:][::-1] for some in words])
        cores = (" ".join(some[start : len(some) - end]) for some in words)
        shown = [short("…" * bool(start) + core + "…" * bool(end), most) for core in cores]
    if len(set(shown)) < len(set(names)):
        shown = [f"{short(text, most - 4)} ({j + 1})" for j, text in enumerate(shown)]
    return shown


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """The number of leading words that all have in common."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def axis_title(model: Model, component: int) -> str:
    return f"{model.names[component]} ({model.shares[component]:.2%})"
