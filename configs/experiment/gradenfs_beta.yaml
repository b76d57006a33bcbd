# @package _global_
# How GradEnFS's score depends on its decay beta, in short trainings on Digits.
defaults:
  - override /method: gradenfs_batch
  - override /dataset: digits

study: gradenfs_beta
k: [5, 10, 20]
seed: [0, 1, 2]
method:
  epochs: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method.beta: 0.5,0.9,0.99,1.0
