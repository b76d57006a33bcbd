based_on: gradenfs/table2
title: The features of GradEnFS (batch) in a sparse MLP
methods: [gradenfs_batch]
substitutes: {}
stand_ins:
  gradenfs_batch: {mnist: gradenfs_epoch}
published_as: {gradenfs_batch: gradenfs, gradenfs_epoch: gradenfs}
evaluator: set_mlp
sweeps:
  - label: Evaluator
    points:
      - {label: 'SET-MLP, ε = 1', id: evaluator_epsilon=1, set: {evaluator.epsilon: 1}}
      - {label: 'SET-MLP, ε = 30', id: evaluator_epsilon=30, set: {evaluator.epsilon: 30}}
      - {label: 'SET-MLP, ε = 100', id: evaluator_epsilon=100, set: {evaluator.epsilon: 100}}
      - {label: SVM, set: {evaluator: svm}}
rows: [setting]
notes:
  - The paper gives neither the selector's variant nor the MLP's shape. Its SVM row is the better variant on each dataset.
  - Our MLP has 3 x 1000 units, and rewires once an epoch.
