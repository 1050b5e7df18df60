"""Eigenfaces of 1000 generated 64 × 64 images, and recognition of 200 more by their nearest neighbour."""

import numpy as np
from command import pcactl

import pca_cli

SIDE, FACES, SEEN, UNSEEN = 64, 40, 25, 5
rng = np.random.default_rng(0)
y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]


def blob(across, down, width, height):
    return 1 / (1 + (((x - across) / width) ** 2 + ((y - down) / height) ** 2) ** 3)


def picture(traits):
    """One face. Its pose, the light and the noise change from shot to shot."""
    head, gap, brow, nose, mouth, chin, hair = 1 + 0.15 * (traits + rng.normal(scale=0.2, size=len(traits)))
    eyes = blob(-0.27 * gap, -0.2 * brow, 0.12, 0.07) + blob(0.27 * gap, -0.2 * brow, 0.12, 0.07)
    marks = eyes + blob(0, 0.45 * chin, 0.25 * mouth, 0.06) + 0.4 * blob(0, 0.1, 0.07, 0.17 * nose)
    face = blob(0, 0, 0.65 * head, 0.9) * (1 - 0.7 * marks) * (1 - 0.7 * blob(0, -0.9, 0.9, 0.35 * hair))
    return (face * (1 + rng.normal(scale=0.1) * x) + rng.normal(scale=0.05, size=x.shape)).ravel()


traits = rng.uniform(-2, 2, size=(FACES, 7))
seen_as, unseen_as = np.tile(np.arange(FACES), SEEN), np.tile(np.arange(FACES), UNSEEN)
seen, unseen = (np.array([picture(traits[face]) for face in faces]) for faces in (seen_as, unseen_as))

model = pca_cli.fit(seen, k=30)
known, asked = model.transform(seen), model.transform(unseen)
nearest = np.linalg.norm(asked[:, None] - known, axis=2).argmin(axis=1)

np.save("faces.npy", seen)
pcactl("plot components faces.npy -k 30 --shape 64x64 -o eigenfaces.png")
pcactl("plot reconstruction faces.npy -k 30 --shape 64x64 -o reconstruction.png")
print(
    f"\n{model.k} components of {seen.shape[1]} pixels hold {model.cumulative_ratio[model.k - 1]:.1%} of the variance"
)
print(f"accuracy on {len(unseen)} held-out images: {np.mean(seen_as[nearest] == unseen_as):.3f}")
