# The papers' settings wherever two cores can afford them. Reductions are chosen by cost alone.
defaults: [paper, _self_]
name: standard
# The G-FS paper has 10 seeds. One seed of CIFAR-10 costs as much as one of all the other 13 together.
dataset_seeds: {cifar10: 5}
cuts:
  # About 2,000 steps, which is more than 100 epochs give on any other dataset but USPS.
  - methods: [stg]
    datasets: [mnist]
    params: {epochs: 4}
  # The paper's path has ten times the width, and five times the stages. Mini-batches keep the steps of a
  # stage without as many passes over the samples.
  - methods: [lassonet]
    datasets: [mnist]
    params: {hidden: [100], multiplier: 1.1, batch_size: 2000, dense_epochs: 10, stage_epochs: 1}
  # The gradient that regrows the connections would take three quarters of the time.
  - methods: [neurofs]
    datasets: [mnist]
    params: {gradient_rows: 1000}
  # G-FS's own defaults. The paper's pretraining took six GPU hours on MNIST.
  - methods: [gfs, gfs_no_batch, gfs_no_batch_released]
    params: {batch_rows: 64, batch_columns: 64, init: identity,
             pretrain_rate: 0.007, schedule: one_cycle, validate_every: 100}
  # A step of A-SFS's pretraining costs the square of the features.
  - methods: [asfs]
    datasets: [mbgm, pdgfr, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel]
    params: {pretrain_steps: 6000}
  - methods: [asfs]
    datasets: [cifar10]
    params: {pretrain_steps: 500}
  # A step of CCM costs the cube of the samples.
  - methods: [ccm]
    datasets: [protein, cifar10]
    params: {max_rows: 500}
  # FRUFS fits a model for every feature.
  - methods: [frufs]
    datasets: [mbgm, pdgfr, cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, gas, optdigits]
    params: {n_estimators: 10, max_bin: 15}
  - methods: [frufs]
    datasets: [cifar10]
    params: {max_targets: 128}
  - methods: [lgb, xgb]
    datasets: [cifar10]
    params: {max_bin: 15}
  # With classes, one default fit takes up to 150 s. CatBoost raises its rate when it has fewer iterations.
  - evaluators: [catboost]
    datasets: [cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, gas, optdigits]
    params: {iterations: 200, border_count: 32}
grids:
  # No claim rests on these.
  - {exhibits: [gfs/figA3, gfs/tableA5, gfs/tableA6, gfs/tableA10, gfs/text_scalability], seeds: 3}
  - {exhibits: [gfs/tableA4, gfs/tableA8], seeds: 5}
  # The record has only these seeds and points of the following exhibits. Their own files give the full counts, fixed by cost.
  - exhibits: [gradenfs/table4, gradenfs/fig7, gfs/fig4, gfs/tableA7]
    seeds: 3
  - {exhibits: [gradenfs/table9, gfs/table3], seeds: 5}
  - {exhibits: [gradenfs/fig7], skip_points: ['20', '50', '70', '100', '150', '200']}
  - {exhibits: [gradenfs/fig7], datasets: [basehock, pcmac, madelon, usps, mnist], skip_points: [dense]}
  - {exhibits: [gradenfs/fig8], datasets: [mnist], seeds: 3, skip_k: [75, 150, 200]}
  # With all their samples, USPS and MNIST would cost twice as much as the other seven together.
  - exhibits: [gradenfs/table4, gradenfs/table7, gradenfs/fig5, gradenfs/fig6, gradenfs/fig7, gradenfs/fig10,
               gradenfs/fig11]
    datasets: [usps, mnist]
    set: {protocol.max_train_rows: 3000}
  - {exhibits: [gradenfs/misread-ranks], datasets: [mnist], set: {protocol.max_train_rows: 10000}}
  - exhibits: [gfs/text_scalability]
    points: ['9,298 samples in batches of 500']
    set: {method.pretrain_steps: 10000}
  # Every seed has the same split, and one seed of MNIST costs more than five of the other four together.
  - {exhibits: [benchmark/neurofs], datasets: [mnist], seeds: 1}
