"""Pages on a terminal, moved through by key."""

from collections.abc import Callable, Iterator

from rich.control import Control
from rich.text import Text

from pca_cli.views.document import Block
from pca_cli.views.terminal import Terminal

_KEYS = "space: on   b: back   ←/→: page   ↑/↓: line   q: quit"
_ARROWS = {"A": "k", "B": "j", "C": "n", "D": "p"}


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
            console.control(Control.clear(), Control.home())
            console.print(Text("\n").join([*view, *[Text()] * (height - len(view)), status]), end="", soft_wrap=True)
            key = read_key()
            key = _ARROWS.get(key[-1], "") if len(key) > 1 and key[0] == "\x1b" else key[:1]
            if key in ("q", "\x1b"):
                return
            if key in ("n", "l") or (key in (" ", "\r", "\n") and top == bottom):
                if at + 1 == len(seen) and (page := next(pages, None)):
                    seen.append(page)
                at, top = (at + 1, 0) if at + 1 < len(seen) else (at, top)
            elif key in ("p", "h") or (key in ("b", "\x7f") and not top):
                at, top = max(at - 1, 0), 0
            else:
                top += {"j": 1, "k": -1, " ": height, "\r": height, "\n": height, "b": -height}.get(key, 0)
