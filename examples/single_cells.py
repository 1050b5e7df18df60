"""Generated single-cell counts, as a 10x folder, to a plot coloured by cell type."""

import json
from pathlib import Path

import numpy as np
import scipy.io
from command import pcactl
from scipy import sparse

CELLS, GENES, TYPES = 1500, 4000, ("B cell", "T cell", "NK cell", "monocyte")
rng = np.random.default_rng(0)
kinds, depth = rng.integers(0, len(TYPES), CELLS), rng.lognormal(0, 0.3, (CELLS, 1))
markers = np.where(rng.random((len(TYPES), GENES)) < 0.03, 2.0, 0)  # the genes that a type switches on
counts = sparse.coo_array(rng.poisson(depth * np.exp(rng.normal(-3, 1.2, GENES) + markers[kinds])))

folder, barcodes = Path("filtered"), [f"cell{i + 1}-1" for i in range(CELLS)]
folder.mkdir(exist_ok=True)
scipy.io.mmwrite(folder / "matrix.mtx", counts.T)
(folder / "barcodes.tsv").write_text("".join(f"{barcode}\n" for barcode in barcodes))
(folder / "features.tsv").write_text("".join(f"G{j + 1:05}\tgene{j + 1}\tGene Expression\n" for j in range(GENES)))
sheet = (f"{barcode},{TYPES[kind]}" for barcode, kind in zip(barcodes, kinds, strict=True))
Path("types.csv").write_text("\n".join(["barcode,type", *sheet, ""]))

table = "filtered --samples types.csv --normalize total --log2 --top 1000 -k 3"
pcactl(f"plot scores {table} --label type -o cells.png")
(found,) = json.loads(pcactl(f"loadings {table} --supplementary type --json", show=False))["associations"]
print(f"the share of the cells that is stored: {counts.nnz / CELLS / GENES:.2f}")
print(f"the least share of a component that the types explain: {min(found['r2']):.2f}")
