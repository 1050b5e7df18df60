"""The command reference, from the program's own help: python docs/scripts/commands.py > docs/commands.md"""

import sys
from collections import defaultdict

import typer

from pca_cli.cli.app import COMMANDS, make_app

OPENING = """\
# Commands and options

Generated from `pcactl COMMAND --help` by [scripts/commands.py](scripts/commands.py).

    pcactl COMMAND [OPTIONS] [FILE]...

FILE is [any table that pcactl reads](reading.md). `-` is stdin, which is also read when no file is named. Several
files are one table. `trace` and `compare` with no file use the bundled iris, and so does the bare name `iris.csv`
where there is no such file. [Reading files](reading.md#choosing-columns-and-rows) explains COLS and ROWS.

`pcactl --version` prints the version. `pcactl --install-completion` sets up completion for the shell that it is run
from, and `--show-completion` prints the script.
"""


def takers(names):
    others = [name for name in COMMANDS if name not in names]
    if len(others) < len(names):
        return "all" + (f" but {', '.join(others)}" if others else "")
    return ", ".join(names)


root, panels = typer.main.get_command(make_app()), defaultdict(lambda: defaultdict(list))
lines = [OPENING, "| command | does | example |", "|---|---|---|"]
for name in COMMANDS:
    command = root.commands[name]
    example = command.help.split("Example: ")[1].splitlines()[0].replace("|", "\\|")
    lines.append(f"| `{name}` | {command.help.splitlines()[0]} | `{example}` |")
    for option in command.params:
        if panel := option.rich_help_panel:
            flags = " / ".join([", ".join(option.opts), *option.secondary_opts])
            panels[panel][f"{flags} {option.metavar or ''}", option.help].append(name)

for panel, options in panels.items():
    lines += ["", f"## {panel}", "", "| option | meaning | commands |", "|---|---|---|"]
    for record, names in options.items():
        usage, meaning = (" ".join(text.replace("|", "\\|").split()) for text in record)
        lines.append(f"| `{usage}` | {meaning} | {takers(names)} |")
sys.stdout.buffer.write("\n".join([*lines, ""]).encode())
