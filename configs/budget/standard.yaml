# The papers' settings wherever two cores can afford them. Cuts are chosen by cost alone.
defaults: [paper, _self_]
name: standard
cuts:
  # About 2,000 steps, which is more than 100 epochs give on any other dataset.
  - methods: [stg]
    datasets: [usps]
    params: {epochs: 30}
  - methods: [stg]
    datasets: [mnist]
    params: {epochs: 4}
  # Even at a tenth of the paper's width, a path with whole stages takes 5 minutes on BASEHOCK.
  - methods: [lassonet]
    params: {hidden: [100], multiplier: 1.1, stage_epochs: 25}
  # On MNIST, mini-batches keep the steps of a stage without as many passes over the rows.
  - methods: [lassonet]
    datasets: [mnist]
    params: {batch_size: 2000, dense_epochs: 10, stage_epochs: 1}
