# Ours, not the paper's: where the sparse batch variant falls short, is it the engine or the splits?
title: The batch variant beside the authors' dense training, on the same splits
protocol: gradenfs
evaluator: svm
seeds: 5
k: 50
datasets: [isolet]
methods: [gradenfs_batch, gradenfs_released]
published: table8
published_as: {gradenfs_released: gradenfs_batch}
notes:
  - The published figure is the paper's mean of 20 runs (its Table 8). The authors' code draws one split for all runs.
