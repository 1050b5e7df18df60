"""The docs' pictures, from the real commands: python docs/scripts/pictures.py"""

import io
import os
import subprocess
import sys
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

PICTURES = Path(__file__).parents[1] / "pictures"


def pcactl(*arguments):
    environment = os.environ | {"COLUMNS": "80", "FORCE_COLOR": "1", "TERM": "xterm-256color"}
    command = [sys.executable, "-m", "pca_cli", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout


pcactl("plot", "scores", "iris.csv", "--ellipses", "--dpi", "130", "-o", str(PICTURES / "scores.png"))
pcactl("plot", "rotation", "iris.csv", "--round", "1", "--dpi", "110", "-o", str(PICTURES / "rotation.png"))

trace = Text.from_ansi(pcactl("trace", "--round", "1"))
plain = trace.plain
pivot, after = (
    trace[plain.index(start) : plain.index(end)]
    for start, end in (("Round 1\n", "J: the identity"), ("B = JᵀAJ", "\n\nThe entry in brackets"))
)
console = Console(file=io.StringIO(), record=True, width=80)
console.print(pivot + after)
# Rich's template fetches a web font.
template = CONSOLE_SVG_FORMAT[: CONSOLE_SVG_FORMAT.index("@font-face")]
template += CONSOLE_SVG_FORMAT[CONSOLE_SVG_FORMAT.index(".{unique_id}-matrix") :]
console.save_svg(str(PICTURES / "trace.svg"), title="pcactl trace --round 1", code_format=template)
