"""The table in docs/accuracy.md: python tests/benchmarks/accuracy.py [CSV of numbers, with a header]..."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import PCACTL, collinear, exact_eigenvalues, factors, graded, lapack_eigenvalues, write_table

CASES = {
    "ordinary, 2000 × 6": factors(2000, 6, 2),
    "the same, offset by 1e8": factors(2000, 6, 2) + 1e8,
    "8 columns, scales 1e-9 to 1e9": graded(500, 8),
    "120 columns, the same scales": graded(1500, 120),
    "wide, 12 × 16, the same scales": graded(12, 16),
    "nearly collinear, κ = 1e9": collinear(1e9),
} | {Path(name).name: np.loadtxt(name, delimiter=",", skiprows=1) for name in sys.argv[1:]}

print("| data | scikit-learn, default | LAPACK SVD, as R uses | pcactl, default | its route |\n|---|---|---|---|---|")
for title, x in CASES.items():
    with tempfile.TemporaryDirectory() as folder:
        ours = json.loads(subprocess.check_output([*PCACTL, "fit", write_table(f"{folder}/t.csv", x), "--json", "-q"]))
    exact = exact_eigenvalues(x)
    found = (
        PCA().fit(x).explained_variance_[: len(exact)] * (1 - 1 / len(x)),
        lapack_eigenvalues(x),
        ours["eigenvalues"],
    )
    errors = (f"{abs(values / exact - 1).max():.0e}".replace("e-0", "e-").replace("e+0", "e") for values in found)
    print("|", " | ".join([title, *errors, ours["route"]]), "|", flush=True)
