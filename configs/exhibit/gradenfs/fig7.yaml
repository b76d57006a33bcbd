based_on: gradenfs/fig5
title: GradEnFS (batch) by density ε, and by the share α of connections that an update replaces
seeds: 5
sweeps:
  - label: ε
    key: method.epsilon
    id: epsilon
    values: [1, 10, 20, 30, 50, 70, 100, 150, 200]
    scale: steps
    points:
      # No layer has more connections than a dense one, and dense matrices are then the faster engine.
      - {label: dense, id: epsilon=dense, set: {method.epsilon: 1000000, method.engine: torch}}
  - {label: α, key: method.alpha, id: alpha, values: [0.1, 0.3, 0.5, 0.7, 0.9]}
