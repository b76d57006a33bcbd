# @package exhibit
defaults: [tableA3, _self_]
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, optdigits]
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, random]
