#!/usr/bin/env bash
# Iris by both routes, and round 1 worked on a calculator (awk) from the numbers on the screen.
set -euo pipefail

pcactl fit iris.csv --route evd
pcactl fit iris.csv --route svd
pcactl compare iris.csv
pcactl trace --round 1 --route both

by_hand() {
    LC_ALL=C awk -v a_pp="$1" -v a_qq="$2" -v a_pq="$3" 'BEGIN {
        theta = atan2(2 * a_pq, a_qq - a_pp) / 2
        printf "theta=%.6f,c=%.6f,s=%.6f", theta, cos(theta), sin(theta)
    }'
}

# Route one takes a33, a44 and a34 of the covariance; route two takes α, β and γ of the columns.
pcactl trace --route evd --check "$(by_hand 3.092425 0.578532 1.287745)"
pcactl trace --route svd --check "$(by_hand 463.863733 86.779733 193.161733)"

# The usual slip is atan for atan2. A wrong answer exits with 1, and is told its cause.
pcactl trace --check theta=-0.398750 || [ $? -eq 1 ]
