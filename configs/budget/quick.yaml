# Every cell and code path in a few minutes. Not for judging methods.
defaults: [paper, _self_]
name: quick
max_seeds: 2
max_train_rows: 500
cuts:
  - methods: [gradenfs_batch, gradenfs_epoch, gradenfs_released, qs]
    params: {epochs: 10}
  - methods: [stg]
    params: {hidden: [100, 100], epochs: 10}
  - methods: [lassonet]
    params: {hidden: [20], multiplier: 1.2, dense_epochs: 30, stage_epochs: 5}
  - methods: [rfs]
    params: {max_iter: 15}
