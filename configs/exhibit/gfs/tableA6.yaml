based_on: gfs/table3
title: G-FS by the depth of its encoder
seeds: 10
datasets: [optdigits, usps_gfs, concrete, tecator]
sweeps:
  - {label: Layers, key: method.depth, id: gnn_layers, values: [1, 2, 3, 4, 5]}
