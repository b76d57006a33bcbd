based_on: gfs/tableA3
title: G-FS by encoder
seeds: 20  # more than in the paper, since a claim rests on it and a seed is cheap
datasets: [optdigits, usps_gfs, mbgm, tecator]
methods: [gfs]
sweeps:
  - label: Encoder
    points:
      - {label: G2SAT, id: gnn=g2sat}
      - {label: IGRM, id: gnn=igrm, set: {method.encoder: igrm}}
      - {label: EGCN, id: gnn=egcn, set: {method.encoder: egcn}}
rows: [setting]
notes:
  - The authors' code has no IGRM. Ours is a reading of the paper.
