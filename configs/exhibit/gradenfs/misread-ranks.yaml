# Ours, not the paper's.
based_on: gradenfs/table2
title: The classical methods, read correctly and read as mirrored indices
methods: [fisher, cmim, icap, rfs]
published: table2
method_params:
  cmim: {bins: null}
  icap: {bins: null}
  rfs: {coding: pm1}
sweeps:
  - label: Read
    points:
      - {label: correctly}
      - {label: mirrored, set: {evaluator: svm_mirrored}}
ranked: false
notes:
  - "Observed: by default, the skfeature-chappers package returns, at place i, the last feature's index less that of the
    i-th best. The mirrored rows score those features. The published figure of Table 2 stands under both readings."
  - datasets: [madelon]
    text: "Observed: only this dataset has the authors' very split. Their loader scales its test samples on their own, and we do not."
  - "Inferred: that the published rows come from this misreading. The authors' baseline scripts are not public."
  - methods: [cmim, icap]
    text: As in that package, values are counted unbinned.
  - methods: [rfs]
    text: As in that package, the targets are -1/+1.
