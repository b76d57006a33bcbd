based_on: gfs/tableA3
title: The self-supervised methods by the number of samples
kind: curves
datasets: [optdigits, usps_gfs]
methods: [asfs, sefs, gfs]
sweeps:
  - {label: Labelled samples, key: protocol.labelled, id: labelled, values: [10, 20, 50, 100, 200, 500, 1000], scale: log}
  - {label: Unlabelled samples, key: protocol.unlabelled, id: unlabelled, values: [500, 1000, 2000, 3000, 4000, 5000]}
notes:
  - One count varies, and the other stays at 500 labelled or 5,000 unlabelled samples. The paper does not list its counts.
