based_on: gradenfs/table2
title: The importance of MNIST's pixels as training goes on, at ε = 50
kind: images
datasets: [mnist]
methods: [gradenfs_epoch, qs]
evaluator: importance
measures: [none]
seeds: 1
set: {method.epsilon: 50, method.epochs: 100}
sweeps:
  - {label: Epoch, key: method.at_epoch, id: epoch, values: [1, 5, 10, 20, 50, 100]}
rows: [method, dataset]
columns: [setting]
