based_on: gfs/tableA3
evaluator: catboost
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, random]
notes:
  - The shortage of labels binds the selector only. The evaluator trains on 70% of the samples with all their labels.
  - G-FS, A-SFS and SEFS learn from the unscaled regression target, as G-FS does in its authors' code.
  - A-SFS is inferred from its abstract and from VIME, since neither its code nor its paper's body was available.
