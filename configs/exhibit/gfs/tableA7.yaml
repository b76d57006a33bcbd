based_on: gfs/tableA3
title: Selection with missing cells
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, optdigits]
methods: [xgb, fir, sans, asfs, sefs, gfs]
sweeps:
  - {label: Missing, key: protocol.missing_rate, id: missing_ratio, values: [0.1, 0.3, 0.5]}
notes:
  - A missing cell has its feature's lowest value, which is 0 after scaling. Pretraining and the evaluator see whole cells.
