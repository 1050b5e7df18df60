"""Fit once on a generated process running well, and then watch new rows against the saved model."""

import json

import numpy as np
from command import pcactl

SENSORS = ["flow_in", "flow_out", "pump_load", "temp_top", "temp_base", "pressure"]
rng = np.random.default_rng(0)
# Two things really vary, the throughput and the heat, and each sensor follows them.
response = np.array([[1, 1, 0.8, 0, 0.1, 0.5], [0, 0, 0.1, 1, 1, 0.6]])


def readings(count):
    return 50 + rng.normal(size=(count, 2)) @ response + rng.normal(scale=0.1, size=(count, len(SENSORS)))


new = readings(100)
new[29] += 8 * response[1]  # row 30 overheats: far out, though the sensors agree, which T² sees
new[69, 1] -= 1.5  # row 70 leaks: each value is usual but they disagree, which Q sees
for name, rows in (("good.csv", readings(2000)), ("new.csv", new)):
    np.savetxt(name, rows, "%.4f", ",", header=",".join(SENSORS), comments="")

pcactl("fit good.csv --standardize -k 2 --save process.json")
pcactl("outliers new.csv --model process.json --alpha 0.0001")
pcactl("plot outliers new.csv --model process.json --alpha 0.0001 -o outliers.png")
found = json.loads(pcactl("outliers new.csv --model process.json --alpha 0.0001 --json", show=False))
print(f"\nover T²: {[row['row'] for row in found['flagged'] if row['t2'] > found['t2_limit']]}")
print(f"over Q: {[(row['row'], row['top_features'][0]) for row in found['flagged'] if row['q'] > found['q_limit']]}")
