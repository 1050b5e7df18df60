"""The look of every figure: ours, under the user's style sheet if there is one."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import font_manager, rcParams
from matplotlib.colors import to_hex

from pca_cli.errors import DataError
from pca_cli.wording import listed

# Okabe and Ito's colours, then three of Paul Tol's; both sets are made for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#999933", "#882255", "#888888")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "p", "h", "*")
FAINT, GREY = "#BBBBBB", "#777777"

_KINDS_OF_FONT = ("serif", "sans-serif", "monospace", "cursive", "fantasy")
_CJK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "Droid Sans Fallback", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei"),
    *("Arial Unicode MS", "AR PL UMing CN"),
)
# Every size of text is relative, so that a sheet's font.size scales them all.
_OURS: dict[Any, Any] = {
    "font.size": 10,
    "text.color": "#222222",
    "text.hinting": "no_hinting",  # hinted text changes its width with the dpi, after the names are placed
    "figure.titlesize": "medium",
    "figure.titleweight": "bold",
    "figure.labelsize": "medium",
    "figure.constrained_layout.w_pad": 0.07,
    "figure.constrained_layout.h_pad": 0.07,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 6),
    "grid.color": "#EEEEEE",
    "grid.linewidth": 0.6,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "legend.frameon": False,
    "legend.fontsize": "small",
    "legend.title_fontsize": "small",
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.0,
    "svg.fonttype": "none",  # text stays text, for editing and searching
    "svg.hashsalt": "pcactl",
    "pdf.fonttype": 42,
}
# No sheet may change these. A $ in a name is a dollar, and a figure has the size that was asked for.
_FIXED: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "savefig.bbox": None,
    "svg.image_inline": True,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def palette() -> list[str]:
    return [to_hex(colour) for colour in rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)]


def colour_of(group: int) -> str:
    colours = palette()
    return colours[group % len(colours)]


def ink() -> str:
    return to_hex(rcParams["text.color"])


def paper() -> str:
    return to_hex(rcParams["axes.facecolor"])


@contextmanager
def drawing(sheet: str | None, notes: list[str]) -> Iterator[None]:
    """Figures are made within this, whatever the caller's own matplotlib settings, which it leaves as they were."""
    with matplotlib.rc_context(), quietly(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        theirs = {} if sheet is None else read_sheet(sheet)
        matplotlib.rcdefaults()
        rcParams.update({**_OURS, **theirs, **_FIXED})
        rcParams["font.family"] = _fonts(notes)
        yield
    said = " ".join(str(warning.message) for warning in caught)
    if "missing from" in said:
        notes.append(
            "No installed font has all the characters in the names. Install one, such as Noto Sans CJK, and delete "
            f"matplotlib's font list in {matplotlib.get_cachedir()}."
        )
    if "collapsed to zero" in said:
        notes.append("The text does not fit the figure. Give a larger --size, or a smaller font.size in --style.")


@contextmanager
def quietly() -> Iterator[None]:
    """matplotlib logs each weight that a fallback font lacks, and fontTools each table that it drops."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("matplotlib", "fontTools")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield


def read_sheet(sheet: str) -> dict[Any, Any]:
    """A file, or one of matplotlib's own styles by name."""
    if not os.path.exists(sheet):
        from matplotlib.style import library

        if sheet not in library:
            raise DataError(f"--style: there is no file {sheet}.\nCheck the path, or name a style such as grayscale.")
        return dict(library[sheet])
    # matplotlib only logs a line that it cannot use, and a figure that breaks a journal's rule would pass unseen.
    faults: list[str] = []
    logger = logging.getLogger("matplotlib")

    def heard(record: logging.LogRecord) -> bool:
        faults.append(record.getMessage().strip().splitlines()[0])
        return False

    with ExitStack() as stack:
        stack.callback(logger.setLevel, logger.level)
        stack.callback(logger.removeFilter, heard)
        logger.setLevel(logging.WARNING)
        logger.addFilter(heard)
        try:
            settings = matplotlib.rc_params_from_file(os.path.abspath(sheet), use_default_template=False)
        except (OSError, ValueError) as error:
            faults.append(f"cannot read {sheet}: {error}")
    if faults := [fault for fault in faults if not fault.startswith("Duplicate")]:
        raise DataError(f"--style: {faults[0]}\nEach line is a matplotlib setting, such as `font.size: 7`.")
    return {key: value for key, value in dict.items(settings) if not key.startswith(("backend", "interactive"))}


def _fonts(notes: list[str]) -> list[str]:
    """The wanted fonts by their own names, and then others for the characters that those lack."""
    installed = {name.lower(): name for name in font_manager.get_font_names()}
    kinds = {kind: rcParams[f"font.{kind}"] for kind in _KINDS_OF_FONT}  # type: ignore[index]
    found, generic = list[str](), "sans-serif"
    for family in rcParams["font.family"]:
        generic, choices = family if family in kinds else generic, kinds.get(family, [family])
        if font := next((installed[name.lower()] for name in choices if name.lower() in installed), None):
            found.append(font)
        elif not found:
            notes.append(f"Not installed, and so not used: the font {listed(choices, 3)}.")
    spare = ["DejaVu Sans", *[name for name in _CJK_FONTS if name.lower() in installed][:1]]
    return list(dict.fromkeys([*found, *spare, generic]))
