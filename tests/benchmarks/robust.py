"""Time robust fits beside R's rrcov, and `outliers` and `choose` beside a plain fit, as whole processes.

python tests/benchmarks/robust.py [--runs 5]
"""

import shutil

from inputs import csv_for
from run import HERE, PCACTL, alternating, heading, parsed_options, row

BESIDE_RRCOV = ["20000x50", "200x2000"]
BESIDE_FIT = ["tall", "450x21000", "4200x4600"]
COMMANDS = ["fit", "transform", "fit --robust", "transform --robust", "outliers", "choose"]


def beside_rrcov(options):
    heading("table", "`transform --robust`", "rrcov", "speed")
    for name in BESIDE_RRCOV:
        file = csv_for(name, options.folder, options.seed)
        commands = [f"{PCACTL} transform {file} --robust -o ours.csv", f"Rscript {HERE}/peer_rrcov.R {file} 2 r.csv"]
        ours, theirs = alternating(commands, options.folder, options.runs)
        row(name, ours, theirs, f"{theirs[0] / ours[0]:.1f}×")


def beside_fit(options):
    heading("table", *(f"`{command}`" for command in COMMANDS))
    for name in BESIDE_FIT:
        file = csv_for(name, options.folder, options.seed)
        row(name, *alternating([f"{PCACTL} {command} {file}" for command in COMMANDS], options.folder, options.runs))


if __name__ == "__main__":
    arguments = parsed_options(__doc__)
    if shutil.which("Rscript"):
        beside_rrcov(arguments)
    beside_fit(arguments)
