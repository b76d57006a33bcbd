based_on: gfs/table3
title: G-FS on USPS, with few unlabelled samples and with mini-batches of all samples
seeds: 10
datasets: [usps_gfs]
sweeps:
  - label: Pretraining
    points:
      - {label: 500 samples, id: unlabeled=500, set: {protocol.unlabelled: 500}}
      - label: 9,298 samples in batches of 500
        id: unlabeled=9298;graph_batch_size=500;iterations=40000
        set: {dataset: usps, method.batch_rows: 500, method.pretrain_steps: 40000}
ranked: false
notes:
  - The second row splits all 9,298 samples, so its selector and evaluator have more labels too.
