based_on: gradenfs/table2
title: The choice of GradEnFS (batch) after each epoch
seeds: 20  # more than in the paper, since a claim rests on it and a seed is cheap
kind: curves
methods: [gradenfs_batch]
substitutes: {}
stand_ins:
  gradenfs_batch: {mnist: gradenfs_epoch}
set: {method.epochs: 100}
sweeps:
  - {label: Epoch, key: method.at_epoch, id: epoch, values: [1, 2, 3, 5, 10, 15, 20, 30, 50, 75, 100]}
