"""Run pcactl from the Python examples, as it would be typed."""

import shlex
import subprocess
import sys


def pcactl(line: str, show: bool = True) -> str:
    print(f"\n$ pcactl {line}", flush=True)
    done = subprocess.run(
        [sys.executable, "-m", "pca_cli", *shlex.split(line)], stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    print(done.stdout if show else "", end="", flush=True)
    return done.stdout
