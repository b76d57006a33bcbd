based_on: gfs/tableA3
title: The time that a selection takes on MNIST, pretraining aside
datasets: [mnist_gfs]
methods: [frufs, aefs, rfe, lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs]
measures: [selection_seconds]
columns: [measure, dataset]
notes:
  - Ours are CPU seconds, on whichever machine made the run.
  - methods: [gfs]
    text: The paper names an Intel i7-7700.
