"""A figure of the size and title that were asked for, which saves the same way wherever that is done."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib import rcParams, rcParamsDefault
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pca_cli.errors import UsageError
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import quietly
from pca_cli.wording import printable

SIZE = (6.0, 4.4)  # inches
FORMATS = ("svg", "png", "pdf", "tiff", "tif")
_MOST_PIXELS = 10**8  # 400 MB while it is drawn
_NARROW = 58  # letters. Under this width, a key beside the axes would take most of them
_LETTER = 0.6  # a letter's width over the font size, on the generous side
# matplotlib reads these when it draws and saves, and not only when a figure is made.
_READ_LATE = ("font.", "text.", "axes.", "xtick.", "ytick.", "grid.", "svg.", "pdf.", "ps.", "savefig.")


class StyledFigure(Figure):
    """It keeps the settings that it was made under, so that `savefig` and notebooks need no context around them."""

    notes: Sequence[str] = ()

    def __init__(self, size: tuple[float, float], dpi: int) -> None:
        super().__init__(figsize=size, layout="constrained")
        FigureCanvasAgg(self)
        self._settings: dict[Any, Any] = {key: rcParams[key] for key in rcParams if key.startswith(_READ_LATE)}
        self._settings["savefig.dpi"] = dpi

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(self._settings), quietly():
            super().draw(renderer)

    def savefig(self, *where: Any, **how: Any) -> None:
        with matplotlib.rc_context(self._settings), quietly():
            super().savefig(*where, **how)

    def _repr_png_(self) -> bytes:
        return saved(self, "png", 110)


def new_figure(spec: PlotSpec, size: tuple[float, float] = SIZE, caption: str = "") -> StyledFigure:
    """`size` holds where neither --size nor the style sheet gives one."""
    if rcParams["figure.figsize"] != rcParamsDefault["figure.figsize"]:
        size = rcParams["figure.figsize"]
    figure = StyledFigure(spec.inches or size, spec.dpi)
    if spec.title:
        figure.suptitle(wrapped(figure, "\n".join(filter(None, [spec.title, caption])), 0.9))
    elif caption:
        figure.suptitle(wrapped(figure, caption), x=0.01, ha="left", size="small", weight="normal")
    return figure


def letters_across(figure: Figure) -> float:
    return float(72 * figure.get_figwidth() / (_LETTER * rcParams["font.size"]))


def is_narrow(figure: Figure) -> bool:
    return letters_across(figure) < _NARROW


def wrapped(figure: Figure, text: str, share: float = 1) -> str:
    """To that share of the figure's width. matplotlib's own wrapping would take $…$ for mathematics."""
    width = max(int(share * letters_across(figure)), 12)
    return "\n".join(textwrap.fill(printable(line), width) for line in text.splitlines())


def settle(figure: Figure) -> None:
    """Fix the layout, so that what is then placed by position stays where it was put."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        if any(axes.get_aspect() != "auto" for axes in figure.axes):  # equal units and the layout each move the other
            engine.execute(figure)
            for axes in figure.axes:
                axes.apply_aspect()
        figure.set_layout_engine(None)


def saved(figure: Figure, form: str, dpi: int) -> bytes:
    if form not in ("svg", "pdf") and (pixels := figure.get_size_inches().prod() * dpi**2) > _MOST_PIXELS:
        raise UsageError(
            f"The figure would have {pixels / 1e6:,.0f} million pixels, and the limit is {_MOST_PIXELS // 10**6}.\n"
            "Lower --dpi or --size, or write .pdf or .svg."
        )
    settle(figure)
    buffer = io.BytesIO()
    if form.startswith("tif"):
        from PIL import Image

        # Journals ask for LZW and no alpha channel, which matplotlib's own TIFF has.
        figure.savefig(buffer, format="tiff", dpi=dpi, transparent=False)
        image, buffer = Image.open(buffer).convert("RGB"), io.BytesIO()
        image.save(buffer, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
    else:
        undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form, {})
        figure.savefig(buffer, format=form, dpi=dpi, metadata=undated)
    return buffer.getvalue()
