based_on: gfs/tableA3
title: Selection with labels on a tenth of the samples, with CatBoost as the evaluator
evaluator: catboost
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, random]
inherit_notes: true
