# Ours, not the paper's: a comparison that G-FS loses counts only if its reduced budget is shown not to matter.
based_on: gfs/table3
title: G-FS with our mini-batches and with the paper's pretraining
datasets: [concrete, tecator, breast_cancer, optdigits, micro_mass]
dataset_k: {concrete: 3, tecator: 12, breast_cancer: 3, optdigits: 6, micro_mass: 39}
seeds: 20
set: {protocol.validation_fraction: 0.3}
measures: [validation]
sweeps:
  - label: Pretraining
    points:
      - {label: Mini-batches}
      - label: Whole graph
        set: {method.batch_rows: null, method.batch_columns: null, method.init: torch, method.pretrain_rate: 0.001,
              method.schedule: constant, method.validate_every: 1}
