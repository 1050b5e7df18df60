"""Pages on a terminal, moved through by key."""

from collections.abc import Callable, Iterator

from rich.control import Control
from rich.text import Text

from pca_cli.views.document import Block
from pca_cli.views.terminal import Terminal

_KEYS = "space: on   b: back   ←/→: page   ↑/↓: line   q: quit"
# Up, down, right, left, Page Up and Page Down, as terminals send them and as a Windows console does.
_SPECIAL = {
    start + end: key
    for starts, ends in ((("\x1b[", "\x1bO"), (*"ABCD", "5~", "6~")), (("\xe0", "\x00"), tuple("HPMKIQ")))
    for start in starts
    for end, key in zip(ends, "kjnpb ", strict=True)
}


def page_through(terminal: Terminal, pages: Iterator[list[Block]], read_key: Callable[[], str]) -> None:
    console, seen, at, top = terminal.console, [next(pages)], 0, 0
    with console.screen():
        while True:
            height = max(console.height - 1, 1)
            lines = terminal.lines(seen[at], console.width)
            bottom = max(len(lines) - height, 0)
            top = min(max(top, 0), bottom)
            view = lines[top : top + height]
            status = Text(
                f" {'more below' if top < bottom else 'end of page'} | {_KEYS} "[: console.width - 1], "reverse"
            )
            if console.legacy_windows:  # it cannot be cleared, so each page scrolls the last one away
                console.line()
            else:
                console.control(Control.clear(), Control.home())
            console.print(Text("\n").join([*view, *[Text()] * (height - len(view)), status]), end="", soft_wrap=True)
            key = _plain(read_key())
            if key in ("q", "\x1b"):
                if console.legacy_windows:
                    console.line()
                return
            if key in ("n", "l") or (key in (" ", "\r", "\n") and top == bottom):
                if at + 1 == len(seen) and (page := next(pages, None)):
                    seen.append(page)
                at, top = (at + 1, 0) if at + 1 < len(seen) else (at, top)
            elif key in ("p", "h") or (key == "b" and not top):
                at, top = max(at - 1, 0), 0
            else:
                top += {"j": 1, "k": -1, " ": height, "\r": height, "\n": height, "b": -height}.get(key, 0)


def _plain(typed: str) -> str:
    """One character for the key. Of several that came at once, the first counts."""
    if len(typed) > 1 and typed[0] in "\x1b\xe0\x00":
        return next((key for code, key in _SPECIAL.items() if typed.startswith(code)), "")
    return "b" if typed[:1] in ("\x7f", "\b") else typed[:1]
