based_on: gradenfs/table2
title: The first image of each class of MNIST
kind: images
datasets: [mnist]
methods: [all_features]
evaluator: samples
measures: [none]
seeds: 1
rows: [dataset]
columns: [setting]
