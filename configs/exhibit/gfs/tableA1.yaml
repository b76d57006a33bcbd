based_on: gfs/tableA3
title: The datasets
methods: [all_features]
evaluator: sizes
seeds: 1
measures: [columns, classes, labelled_rows, rows]
rows: [dataset]
columns: [measure]
notes:
  - A dataset with 0 classes has a regression target.
