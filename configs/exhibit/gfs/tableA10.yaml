based_on: gfs/tableA3
title: G-FS on Optdigits, pretrained on half of the classes
datasets: [optdigits]
methods: [gfs, gfs_no_graph]
ks: [1, 2, 3, 4, 5, 6]
sweeps:
  - label: Pretrained on, scored on
    points:
      - {label: 'all, all', id: 'pretrain_classes=0-9;scored_classes=0-9', methods: [gfs]}
      - {label: '0-4, 0-4', id: 'pretrain_classes=0-4;scored_classes=0-4', methods: [gfs],
         set: {protocol.pretraining_classes: [0, 1, 2, 3, 4], protocol.scored_classes: [0, 1, 2, 3, 4]}}
      - {label: '0-4, 5-9', id: 'pretrain_classes=0-4;scored_classes=5-9', methods: [gfs],
         set: {protocol.pretraining_classes: [0, 1, 2, 3, 4], protocol.scored_classes: [5, 6, 7, 8, 9]}}
      - {label: '0-4, all', id: 'pretrain_classes=0-4;scored_classes=0-9', methods: [gfs],
         set: {protocol.pretraining_classes: [0, 1, 2, 3, 4]}}
      - {label: 'none, all', id: 'scored_classes=0-9', methods: [gfs_no_graph]}
columns: [k, dataset]
ranked: false
notes:
  - A group's score is the share of its test samples that the ten-class evaluator gets right. The paper does not define it.
