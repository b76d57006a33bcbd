based_on: gfs/tableA3
title: G-FS by the depth of its predictor
datasets: [micro_mass, mnist_gfs, usps_gfs, pixel, isolet_gfs, optdigits]
methods: [gfs]
sweeps:
  - label: Layers
    points:
      - {label: '3', id: mlp_layers=3}
      - {label: '4', id: mlp_layers=4, set: {method.head: [64, 64]}}
rows: [setting]
