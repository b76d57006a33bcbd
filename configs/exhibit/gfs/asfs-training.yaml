# Ours, not the paper's: does the reduced pretraining of A-SFS cost it anything?
based_on: gfs/tableA3
title: A-SFS by the length of its pretraining
datasets: [mbgm, usps_gfs, pixel]
methods: [asfs]
set: {protocol.validation_fraction: 0.3}
measures: [validation]
sweeps:
  - {label: Pretraining steps, key: method.pretrain_steps, values: [500, 6000, 20000]}
rows: [setting]
notes:
  - The full length is 20,000 steps. The standard budget has 500 on CIFAR-10, and 6,000 on the other datasets with over 200 features.
