based_on: gfs/tableA3
title: Selection among 10 informative, 240 redundant and 250 noise features
seeds: 20  # more than in the paper, since a claim rests on it and a seed is cheap
datasets: [synthetic_gfs]
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, random]
ids: {synthetic_gfs: synthetic, lasso_cv: lasso}
ks: [5, 10, 15]
measures: [test, relevant_count]
columns: [measure, k, dataset]
notes:
  - datasets: [synthetic_gfs]
    text: As in the paper, a redundant feature counts as relevant, so half of all features are.
