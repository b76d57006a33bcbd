# Ours, not the paper's.
based_on: gradenfs/table2
title: AutoSelector beside LightGBM's gain, on stratified 80/20 splits
protocol: holdout
set: {protocol.validation_fraction: 0}
datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20]
methods: [auto, lgb]
method_params:
  lgb: {importance: gain}
measures: [test, selection_seconds]
rows: [method, measure]
columns: [dataset]
notes:
  - AutoSelector was designed on these datasets among others, with other seeds.
