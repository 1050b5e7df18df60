#!/usr/bin/env bash
# pcactl as a filter: fit on some rows, project the others as they stream past, and turn the scores back.
set -euo pipefail
iris=$(dirname "$0")/../data/iris.csv

awk 'NR == 1 || NR % 5' "$iris" | pcactl fit --standardize --save model.json >fit.txt
awk 'NR == 1 || NR % 5 == 0' "$iris" | gzip >new.csv.gz

echo "The mean PC1 of each species, in the 30 rows that the fit did not see:"
pcactl transform new.csv.gz --model model.json |
    LC_ALL=C awk -F, 'NR > 1 { sum[$1] += $2; n[$1]++ } END { for (s in n) printf "%s %.3f\n", s, sum[s] / n[s] }' |
    sort

echo "The first of them, from their two scores back to centimetres:"
pcactl transform --model model.json <new.csv.gz | pcactl inverse --model model.json | head -n 3
