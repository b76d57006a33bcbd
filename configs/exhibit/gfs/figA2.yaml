based_on: gfs/tableA3
title: G-FS and its two ablations, on more datasets
kind: curves
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, optdigits]
methods: [gfs, gfs_no_graph, gfs_no_batch]
k_shares: [0.25, 0.5, 0.75, 1]
notes:
  - The paper's text names neither the classification datasets nor the values of K.
  - methods: [gfs_no_batch]
    text: Each step has one sample, as the paper describes. The authors' code sorts one random sample instead.
