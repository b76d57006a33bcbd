# Ours, not the paper's: do the reduced budgets of LassoNet and STG on MNIST cost them anything?
based_on: gradenfs/table2
title: LassoNet and STG on a sample of MNIST, with our reduced training and with the paper's
datasets: [mnist_6k]
methods: [lassonet, stg]
substitutes: {}
set: {protocol.validation_fraction: 0.3}
measures: [validation]
sweeps:
  - label: Training
    points:
      # These take as many steps on 4,200 training samples as the standard budget takes on 54,000.
      - label: Reduced
        methods: [lassonet]
        set: {method.hidden: [100], method.multiplier: 1.1, method.batch_size: 156, method.dense_epochs: 10,
              method.stage_epochs: 1}
      - {label: Reduced, methods: [stg], set: {method.epochs: 100, method.at_epoch: 51}}
      - {label: Full, methods: [lassonet]}
      - {label: Full, methods: [stg], set: {method.epochs: 100, method.at_epoch: 100}}
rows: [setting]
columns: [method, dataset]
ranked: false
notes:
  - The reduced training takes as many steps on this sample as it does on all of MNIST.
  - methods: [stg]
    text: Its 100 epochs are twice the reduced steps here, and 25 times on all of MNIST, so this check covers only a part of its reduction.
