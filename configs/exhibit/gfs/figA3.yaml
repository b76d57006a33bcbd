based_on: gfs/fig4
title: The self-supervised methods by the number of samples, on a further dataset
datasets: [mnist_gfs]
sweeps:
  - {label: Labelled samples, key: protocol.labelled, id: labelled, values: [10, 20, 50, 100, 200, 400], scale: log}
  - {label: Unlabelled samples, key: protocol.unlabelled, id: unlabelled, values: [200, 400, 800, 1200, 1600, 2000]}
notes:
  - One count varies, and the other stays at 200 labelled or 2,000 unlabelled samples. The paper does not list its counts.
