# One recorded run of every method at its defaults, on data that needs no download. `make verify` recomputes them all.
title: Every method at its defaults
protocol: holdout
evaluator: svm
seeds: 1
k: 5
datasets: [breast_cancer]
methods: [all_features]  # the catalog's methods take its place
