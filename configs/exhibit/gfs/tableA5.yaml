based_on: gfs/table3
title: G-FS by encoder, on more datasets
seeds: 10
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, optdigits]
sweeps:
  - label: Encoder
    points:
      - {label: G2SAT, id: gnn=g2sat}
      - {label: EGCN, id: gnn=egcn, set: {method.encoder: egcn}}
