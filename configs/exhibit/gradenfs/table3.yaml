based_on: gradenfs/table2
title: The size of each method's network, and the cost of one sample in one training step
methods: [gradenfs_epoch, lassonet, stg]
published_as: {gradenfs_epoch: gradenfs}
method_params:
  lassonet: {hidden: [1000]}
  stg: {hidden: [1000, 1000, 1000]}
measures: [density_pct, params_1e5, flops_1e6]
rows: [dataset]
columns: [measure, method]
ranked: false
notes:
  - methods: [qs, gradenfs_batch, gradenfs_epoch]
    text: QS and both variants of GradEnFS have the same network. No layer has more connections than a dense one.
  - FLOPs are 6 a weight, as in the paper. They leave out rewiring and the importance.
  - methods: [gradenfs_epoch]
    datasets: [isolet, coil20]
    text: The paper's figures for Isolet and COIL20 appear to be swapped.
