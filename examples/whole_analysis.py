"""data/testSet.txt from a quality check to its reconstruction, cross-checked with scikit-learn."""

import shutil
from pathlib import Path

import numpy as np
from command import pcactl
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

table = shutil.copy(Path(__file__).parents[1] / "data" / "testSet.txt", "measurements.txt")

pcactl(f"describe {table}")
pcactl(f"fit {table} --standardize --variance 0.95 --save model.json -o scores.csv")
pcactl(f"plot overview {table} --standardize -o overview.png")
pcactl("inverse scores.csv --model model.json -o restored.csv")

x = np.loadtxt(table)
scores, restored = (np.loadtxt(name, delimiter=",", skiprows=1) for name in ("scores.csv", "restored.csv"))
scaler, pca = StandardScaler(), PCA(0.95)
their_scores = pca.fit_transform(scaler.fit_transform(x))
their_restored = scaler.inverse_transform(pca.inverse_transform(their_scores))

print(f"\ncomponents for 95% of the variance: {scores.shape[1]}")
print(f"root-mean-square error in cm: {np.sqrt(np.mean((restored - x) ** 2)):.4f}")
print(f"scores differ from scikit-learn's by: {abs(scores - their_scores).max():.1e}")
print(f"reconstructions differ by: {abs(restored - their_restored).max():.1e}")
