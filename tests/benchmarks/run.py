"""Time whole processes, in alternating runs, and print Markdown tables. docs/speed.md gives the method.

python tests/benchmarks/run.py [peers] [commands] [scale] [--shapes tall,3000x900x5] [--runs 5]
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from inputs import SHAPES, Shape, csv_for, shape_of, slabs, true_variances

HERE = Path(__file__).parent
PYTHON = shlex.quote(sys.executable)
PCACTL = shlex.quote(str(Path(sys.executable).with_name("pcactl")))
R_UP_TO = 2e10  # rows × columns × the smaller; past this prcomp takes minutes
# A child starts with its parent's peak memory, so a small process must stand between.
PEAK = "import os,sys; print(os.wait4(os.spawnvp(1, 'sh', ['sh', '-c', sys.argv[1]]), 0)[2].ru_maxrss)"

COMMANDS = {
    "fit": "{pcactl} fit {file}",
    "fit, from a pipe": "cat {file} | {pcactl} fit",
    "fit --route svd": "{pcactl} fit {file} --route svd",
    "fit --save": "{pcactl} fit {file} --save model.json",
    "transform": "{pcactl} transform {file} -o scores.csv",
    "transform, in a pipe": "cat {file} | {pcactl} transform | cat",
    "transform --model": "{pcactl} transform {file} --model model.json",
    "transform --model, in a pipe": "cat {file} | {pcactl} transform --model model.json | cat",
    "inverse": "{pcactl} inverse scores.csv --model model.json",
    "trace --round 1": "{pcactl} trace {file} --round 1",
    "compare": "{pcactl} compare {file}",
    "describe": "{pcactl} describe {file}",
    "choose": "{pcactl} choose {file}",
    "loadings": "{pcactl} loadings {file} --rotate varimax",
    "outliers": "{pcactl} outliers {file}",
    "outliers --json": "{pcactl} outliers {file} --json",
    "outliers --format csv": "{pcactl} outliers {file} --format csv",
    "plot scores": "{pcactl} plot scores {file} -o scores.svg",
    "report": "{pcactl} report {file} -o report.html",
    "Python: fit and transform": "{python} -c 'import sys,pca_cli as p; p.fit(f:=sys.argv[1]).transform(f)' {file}",
}


def once(command, folder):
    """Seconds, and the peak MB of the largest process."""
    quiet = f"({command}) >/dev/null 2>errors.txt && : >done"
    Path(folder, "done").unlink(missing_ok=True)
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-SIc", PEAK, quiet], cwd=folder, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    if not Path(folder, "done").exists():
        sys.exit(f"{command} failed:\n{Path(folder, 'errors.txt').read_text()}")
    return seconds, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


def alternating(commands, folder, runs):
    """Each command's median seconds and MB, less the cost of starting it."""
    results = [[once(command, folder) for command in (":", *commands)] for _ in range(runs)]
    (overhead, _), *medians = (
        tuple(map(statistics.median, zip(*mine, strict=True))) for mine in zip(*results, strict=True)
    )
    return [(seconds - overhead, peak) for seconds, peak in medians]


def row(*cells):
    print(
        "|", " | ".join(f"{c[0]:.2f} s, {c[1]:,.0f} MB" if isinstance(c, tuple) else c for c in cells), "|", flush=True
    )


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def peers(options):
    heading("shape", "pcactl", "sklearn + polars", "sklearn + pandas", "R", "speed", "memory", "parsing alone", "error")
    for name in options.shapes.split(","):
        shape, file = shape_of(name), csv_for(name, options.folder, options.seed)
        sklearn = f"{PYTHON} {HERE / 'peer_sklearn.py'} {{}} {file} {shape.k} theirs.csv"
        commands = [f"{PCACTL} transform {file} -k {shape.k} -o ours.csv", *map(sklearn.format, ("polars", "pandas"))]
        if shutil.which("Rscript") and shape.rows * shape.columns * min(shape[:2]) < R_UP_TO:
            commands.append(f"Rscript {HERE / 'peer_prcomp.R'} {file} {shape.k} theirs.csv")
        parse = f"{PYTHON} -c 'import sys,polars; polars.read_csv(sys.argv[1])' {file}"
        (parsing, _), ours, *others = alternating([parse, *commands], options.folder, options.runs)
        scores = pl.read_csv(options.folder / "ours.csv").select("^PC\\d+$").to_numpy()
        error = abs(scores.var(axis=0) / true_variances(file, shape.k) - 1).max()
        if len(scores) != shape.rows or not error < 1e-8:
            sys.exit(f"{name}: {len(scores)} rows, and the variances are off by {error:.1e}")
        fastest = min(others[:2] if name == "tiny" else others)  # the target for small files is scikit-learn
        ratios = f"{fastest[0] / ours[0]:.1f}×", f"{fastest[1] / ours[1]:.1f}×"
        title = f"{name}: " * (name in SHAPES) + f"{shape.rows:,} × {shape.columns:,}, k = {shape.k}"
        row(title, ours, *[*others, "not run"][:3], *ratios, f"{parsing:.2f} s", f"{error:.0e}")


def commands(options):
    heading("command", "iris", "2M × 20", "over `fit`")
    small, large = (
        alternating(
            [text.format(pcactl=PCACTL, python=PYTHON, file=file) for text in COMMANDS.values()],
            options.folder,
            options.runs,
        )
        for file in (csv_for(name, options.folder, options.seed) for name in ("tiny", "tall"))
    )
    for name, on_small, on_large in zip(COMMANDS, small, large, strict=True):
        row(name, on_small, on_large, f"{on_large[0] / large[0][0]:.1f}×")


def scale(options):
    names = ["fit", "fit, from a pipe", "fit --save", "transform --model", "transform"]
    heading("rows × 50", *names)
    for rows in (500_000, 5_000_000):
        file = csv_for(f"{rows}x50", options.folder, options.seed)
        timed = [COMMANDS[name].format(pcactl=PCACTL, file=file) for name in names]
        row(f"{rows:,}", *alternating(timed, options.folder, options.runs))
    heading("1M × 768, float32", "fit", "transform -k 20")
    array, lists = options.folder / "embeddings.npy", options.folder / "embeddings.parquet"
    if not lists.exists():
        values = np.lib.format.open_memmap(array, "w+", np.float32, (1_000_000, 768))
        for start, slab in slabs(Shape(*values.shape, 20), options.seed):
            values[start : start + len(slab)] = slab
        pl.DataFrame({"embedding": np.asarray(values)}).write_parquet(lists)
    for file in (array, lists):
        timed = [f"{PCACTL} fit {file}", f"{PCACTL} transform {file} -k 20 -o scores{file.suffix}"]
        row(file.suffix, *alternating(timed, options.folder, 1))


def parsed_options(description, parser=None):
    parser = parser or argparse.ArgumentParser()
    parser.description = description
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peers", default=PYTHON, help="the Python that has scanpy and prince")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "pcactl-benchmark"))
    options = parser.parse_args()
    options.folder = options.folder.absolute()
    options.folder.mkdir(parents=True, exist_ok=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # every peer starts from compiled bytecode
    return options


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, commands, scale)}
    own = argparse.ArgumentParser()
    own.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    own.add_argument("--shapes", default=",".join(SHAPES), help="names, or ROWSxCOLUMNSxK")
    arguments = parsed_options(__doc__, own)
    for part in arguments.parts:
        parts[part](arguments)
