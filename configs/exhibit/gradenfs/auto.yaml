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
  - methods: [auto]
    datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20]
    text: It was designed on these data, with other seeds.
