based_on: gradenfs/table2
title: GradEnFS beside Lasso
methods: [lasso, gradenfs_batch, gradenfs_epoch]
published_as: {gradenfs_batch: gradenfs, gradenfs_epoch: gradenfs}
notes:
  - The paper has one GradEnFS row, the better variant on each dataset. It stands under both of ours.
  - The paper gives no penalty for Lasso. Ours ranks features by when they enter its path.
