# @package _global_
# Four filters against random features, on two datasets and three seeds.
defaults:
  - override /evaluator: knn

study: compare_filters
k: [2, 5, 10]
seed: [0, 1, 2]
method:
  bins: 8  # for the methods that have it

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: fisher,mim,jmi,cmim,random
      dataset: breast_cancer,digits
