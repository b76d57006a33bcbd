based_on: gradenfs/table2
title: The first 20 epochs
kind: curves
datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20, usps, mnist_6k]
methods: [stg, qs, gradenfs_batch]
set: {method.epochs: 20}
sweeps:
  - {label: Epoch, key: method.at_epoch, id: epoch, values: [1, 2, 3, 5, 10, 15, 20]}
