based_on: gfs/tableA3
title: Selection with labels on a tenth of the samples
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, optdigits]
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, auto, random]
inherit_notes: true
notes:
  - methods: [auto]
    text: It is in neither paper. It was designed on samples of most of the paper's datasets, with other seeds.
