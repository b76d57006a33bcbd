# @package exhibit
defaults: [tableA3, _self_]
evaluator: catboost
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, random]
