based_on: gradenfs/table2
title: The share of K informative features, among 500, that a method finds with K picks
kind: curves
datasets: [noisy_10, noisy_20, noisy_30, noisy_40, noisy_50]
dataset_k: {noisy_10: 10, noisy_20: 20, noisy_30: 30, noisy_40: 40, noisy_50: 50}
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_epoch, random]
measures: [hit_rate_pct]
panels: []
k_label: Informative features (K)
highlight: [gradenfs_epoch]
notes:
  - The paper names neither its values of K nor its baselines.
  - The generator adds two mixes of the informative features. Picking one is a miss.
