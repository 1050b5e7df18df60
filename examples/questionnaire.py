"""A generated questionnaire, from raw answers to a rotated table and each respondent's scores."""

import csv
from pathlib import Path

import numpy as np
from command import pcactl

PEOPLE, TRAITS, ITEMS = 400, ("pay", "team", "growth"), 4
rng = np.random.default_rng(0)
department = rng.choice(["sales", "support", "workshop"], PEOPLE)
traits = rng.multivariate_normal(np.zeros(3), 0.65 * np.eye(3) + 0.35, PEOPLE)
traits[:, 0] -= department == "support"  # who are less content with their pay
worded = np.tile([1, 1, 1, -1], 3)  # each trait's last item is worded the other way round
feelings = np.repeat(traits, ITEMS, axis=1) * worded + rng.normal(scale=0.7, size=(PEOPLE, 3 * ITEMS))
answers = np.clip(np.round(3 + feelings), 1, 5).astype(int)
answers[rng.random(answers.shape) < 0.03] = -9  # no answer

names = [f"{trait}{item + 1}" for trait in TRAITS for item in range(ITEMS)]
rows = (f"{1001 + i},{department[i]},{','.join(map(str, row))}" for i, row in enumerate(answers))
Path("answers.csv").write_text("\n".join([f"id,department,{','.join(names)}", *rows, ""]))

table = "answers.csv --na -9 --missing iterative --standardize -q"
pcactl(f"choose {table} --digits 2")
rotated = f"{table} -k 3 --rotate oblimin"
pcactl(f"loadings {rotated} --sort --cutoff 0.3 --digits 2 --supplementary department")
pcactl(f"fit {rotated} --save model.json -o scores.csv", show=False)

with open("scores.csv", encoding="utf-8") as file:
    scores = np.array([[float(row[f"RC{j}"]) for j in (1, 2, 3)] for row in csv.DictReader(file)])
for trait, r in zip(TRAITS, abs(np.corrcoef(traits.T, scores.T)[:3, 3:]), strict=True):
    print(f"the true {trait} against its component: {r.max():.2f}")
