"""Each command's output, to hold one system against another: `python tests/every_command.py FOLDER` records it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import PCACTL, factors, write_table

# In order: some read what an earlier one wrote. Each `OUT` is a file that is compared too.
COMMANDS = (
    "fit iris.csv --route svd",
    "fit wide.csv -k 3 --json",
    "fit mixed.csv --missing iterative --standardize --save model.json -o scores.csv --json",
    "fit mixed.csv --categorical kind --json",
    "transform mixed.csv --model model.json",
    "transform wide.csv --kind cos2 -o OUT",
    "inverse scores.csv --model model.json",
    "trace --round 1",
    "trace --round 2 --route both --format latex",
    "compare iris.csv --json",
    "describe mixed.csv",
    "choose wide.csv --json",
    "loadings mixed.csv --rotate varimax --supplementary kind --json",
    "fit mixed.csv --robust --json",
    "outliers mixed.csv --json",
    "plot biplot iris.csv -o biplot.png",
    "report mixed.csv -o report.html",
)


def write_inputs():
    x = factors(400, 6, 2).round(4)
    x[::31, 2], x[7] = float("nan"), 25
    write_table("mixed.csv", x, ["θ", "größe", "長さ", "d", "e", "f"], kind=["α", "β", "Ω", "é"] * 100)
    write_table("wide.csv", factors(30, 200, 3).round(4))


def output_of(command):
    done = subprocess.run([*PCACTL, *command.split()], input=b"", capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return Path("OUT").read_bytes() if "OUT" in command else re.sub(rb'"seconds":[^,}]*', b"", done.stdout)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    os.environ["COLUMNS"] = "80"
    write_inputs()
    for number, command in enumerate(COMMANDS):
        Path(f"{number}.out").write_bytes(output_of(command))
