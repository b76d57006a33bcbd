# The papers' settings, where they are not a method's own defaults. A later rule beats an earlier one.
name: paper
settings:
  - methods: [stg]
    params: {hidden: [1000, 1000, 1000]}
  - methods: [lassonet]
    params: {hidden: [1000]}
  - methods: [gradenfs_batch, gradenfs_epoch, gradenfs_released, qs]
    datasets: [madelon, noisy_10, noisy_20, noisy_30, noisy_40, noisy_50]
    params: {epsilon: 1}
  - methods: [gradenfs_batch, gradenfs_epoch, gradenfs_released, qs, stg]
    datasets: [prostate_ge, tox_171]
    params: {batch_size: 50}
  - methods: [qs]
    params: {learning_rate: 0.001}
  - methods: [sans]
    params: {importance: global, heads: 1}
  - methods: [lgb]
    params: {importance: split}
  - methods: [frufs]
    params: {rows: labelled}
  - methods: [gfs, gfs_no_batch, gfs_no_batch_released]
    params: {batch_rows: null, batch_columns: null, init: torch,
             pretrain_rate: 0.001, schedule: constant, validate_every: 1}
  - methods: [gfs, gfs_no_graph, gfs_no_batch, asfs]
    params: {scale_target: false}
  - methods: [sefs]
    task: regression
    params: {scale_target: false}
