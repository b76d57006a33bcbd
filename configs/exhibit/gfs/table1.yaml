based_on: gfs/tableA3
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, optdigits]
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, auto, random]
notes:
  - AutoSelector is ours, and is in neither paper. It was designed on samples of most of these datasets, with other seeds.
  - The shortage of labels binds the selector only. The evaluator trains on 70% of the samples with all their labels.
  - G-FS, A-SFS and SEFS learn from the unscaled regression target, as G-FS does in its authors' code.
  - A-SFS is inferred from its abstract and from VIME, since neither its code nor its paper's body was available.
