"""Low-rank copies of noisy signals. The error against the data always falls with k; against the truth, it turns."""

import json

import numpy as np
from command import pcactl

import pca_cli

ROWS, POINTS, RANK, NOISE = 400, 200, 5, 0.5
rng = np.random.default_rng(0)
waves = np.sin(np.outer(np.arange(1, RANK + 1), np.linspace(0, 2 * np.pi, POINTS)))
truth = rng.normal(size=(ROWS, RANK)) @ waves
noisy = truth + rng.normal(scale=NOISE, size=truth.shape)


def rms(difference):
    return np.sqrt(np.mean(difference**2))


print(" k  numbers stored  error against the data  error against the truth")
model, errors = pca_cli.fit(noisy, k=50), {}
for k in (1, 2, 3, 4, 5, 6, 10, 20, 50):
    part = model.first(k)
    copy = part.inverse_transform(part.transform(noisy))
    stored = (k * (ROWS + POINTS) + POINTS) / noisy.size  # scores, components and the mean
    errors[k] = rms(copy - truth)
    print(f"{k:2}  {stored:14.1%}  {rms(copy - noisy):22.4f}  {errors[k]:23.4f}")

# Without the truth, Gavish and Donoho's threshold finds the turn.
np.save("noisy.npy", noisy)
k = json.loads(pcactl("choose noisy.npy --json", show=False))["gavish_donoho"]
pcactl(f"transform noisy.npy -k {k} --reconstruct -o denoised.npy -q")
print(f"\nbest k: {min(errors, key=errors.get)}")
print(f"chosen k: {k}")
print(f"noise before: {rms(noisy - truth):.4f}")
print(f"noise after: {rms(np.load('denoised.npy') - truth):.4f}")
