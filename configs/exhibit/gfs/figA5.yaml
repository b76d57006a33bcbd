based_on: gfs/tableA3
title: t-SNE of the best quarter of the features, raw and reconstructed
seeds: 10
kind: tsne
datasets: [optdigits, mnist_gfs, usps_gfs]
dataset_k: {optdigits: 16, mnist_gfs: 196, usps_gfs: 64}
methods: [asfs, gfs]
evaluator: tsne
measures: [nmi, silhouette]
sweeps:
  - points:
      - {label: Raw, methods: [gfs], set: {evaluator.rebuilt: false}}
      - {label: A-SFS, methods: [asfs]}
      - {label: G-FS, methods: [gfs]}
rows: [dataset]
columns: [setting]
notes:
  - methods: [gfs]
    text: The raw panel has the features that it selects.
  - Each panel draws 2,000 samples of the first seed.
  - NMI and silhouette are those of k-means on the projection, with a cluster for each class.
