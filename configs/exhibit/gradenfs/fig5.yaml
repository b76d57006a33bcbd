based_on: gradenfs/table2
title: GradEnFS (batch) by the weight β of earlier networks
seeds: 20  # more than in the paper, since a claim rests on it and a seed is cheap
kind: curves
methods: [gradenfs_batch]
substitutes: {}
stand_ins:
  gradenfs_batch: {mnist: gradenfs_epoch}
sweeps:
  - label: β
    key: method.beta
    id: beta
    values: [0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0, 1.1, 1.3, 1.5, 1.7, 2.0]
    own_runs: true  # so that every point reads the same training
panels: [sweep]
series: dataset
