based_on: gradenfs/table2
title: GradEnFS (batch) by width and density
methods: [gradenfs_batch]
substitutes: {}
stand_ins:
  gradenfs_batch: {mnist: gradenfs_epoch}
sweeps:
  - label: Width, ε
    points:
      - {label: '500, 1', id: 'width=500;epsilon=1;approx_sparsity_pct=99',
         set: {method.hidden: [500, 500, 500], method.epsilon: 1}}
      - {label: '500, 5', id: 'width=500;epsilon=5;approx_sparsity_pct=98',
         set: {method.hidden: [500, 500, 500], method.epsilon: 5}}
      - {label: '500, 10', id: 'width=500;epsilon=10;approx_sparsity_pct=95',
         set: {method.hidden: [500, 500, 500], method.epsilon: 10}}
      - {label: '1500, 1', id: 'width=1500;epsilon=1;approx_sparsity_pct=99',
         set: {method.hidden: [1500, 1500, 1500], method.epsilon: 1}}
      - {label: '1500, 10', id: 'width=1500;epsilon=10;approx_sparsity_pct=98',
         set: {method.hidden: [1500, 1500, 1500], method.epsilon: 10}}
      - {label: '1500, 30', id: 'width=1500;epsilon=30;approx_sparsity_pct=95',
         set: {method.hidden: [1500, 1500, 1500], method.epsilon: 30}}
rows: [setting]
