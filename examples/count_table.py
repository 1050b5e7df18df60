"""A generated genes × samples count table and its sample sheet, to labelled scores in one command."""

import csv
from pathlib import Path

import numpy as np
from command import pcactl

GENES, SAMPLES = 3000, 12
rng = np.random.default_rng(0)
samples = [f"S{j + 1:02}" for j in range(SAMPLES)]
treated = np.arange(SAMPLES) % 2
depth = rng.permutation(np.geomspace(0.3, 3, SAMPLES))  # some samples were sequenced ten times as deeply as others
effect = np.where(rng.random(GENES) < 0.08, rng.normal(scale=1.2, size=GENES), 0)
counts = rng.poisson(rng.lognormal(5, 1, (GENES, 1)) * np.exp(np.outer(effect, treated)) * depth)

genes = (f"gene{i + 1},{','.join(map(str, row))}" for i, row in enumerate(counts))
Path("counts.csv").write_text("\n".join([f"gene,{','.join(samples)}", *genes, ""]))
sheet = (f"{samples[j]},{('control', 'treated')[treated[j]]}" for j in rng.permutation(SAMPLES))
Path("samples.csv").write_text("\n".join(["sample,condition", *sheet, ""]))

table = "counts.csv --transpose --samples samples.csv --log2"
for title, options in (("raw counts", ""), ("normalised", " --normalize total --top 500")):
    rows = csv.DictReader(pcactl(f"transform {table}{options}").splitlines())
    r = abs(np.corrcoef([[float(row["PC1"]) for row in rows], np.log(depth), treated])[0])
    print(f"{title}, PC1 against depth: {r[1]:.2f}")
    print(f"{title}, PC1 against treatment: {r[2]:.2f}")
pcactl(f"plot scores {table} --normalize total --top 500 --label condition --annotate sample -o samples.png")
