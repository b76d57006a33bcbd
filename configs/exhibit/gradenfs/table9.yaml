based_on: gradenfs/table2
title: GradEnFS beside Lasso
seeds: 20  # more than in the paper, since a claim rests on it and a seed is cheap
methods: [lasso, gradenfs_batch, gradenfs_epoch]
published_as: {gradenfs_batch: gradenfs, gradenfs_epoch: gradenfs}
notes:
  - methods: [gradenfs_batch, gradenfs_epoch]
    text: The published figure is from the paper's one GradEnFS row, which has the better variant on each dataset.
  - methods: [lasso]
    text: The paper gives no penalty. Ours ranks features by when they enter its path.
