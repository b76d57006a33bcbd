based_on: gfs/tableA3
title: Selection with one label a class
kind: curves
datasets: [mnist_gfs, usps_gfs, isolet_gfs, optdigits]
methods: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, random]
set: {protocol.labels_per_class: 1}
k_shares: [0.25, 0.5, 0.75, 1]
highlight: [gfs]
notes:
  - The paper's text names neither the four datasets nor the values of K.
  - methods: [lgb, xgb]
    text: With one sample a class, the two kinds of boosted trees mostly choose the same features, so one curve can hide the other.
