defaults:
  - run_schema
  - method: gradenfs_epoch
  - dataset: digits
  - evaluator: svm
  - protocol: holdout
  - budget: none
  - _self_

k: [5, 10, 25]
seed: 0
study: featsift
device: cpu
metric: null
tune: null
timeout: null

hydra:
  run:
    dir: ${featsift_home:}/commands/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: ${featsift_home:}/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
