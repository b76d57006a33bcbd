based_on: gradenfs/table2
title: The datasets
methods: [all_features]
evaluator: sizes
seeds: 1
measures: [columns, rows, training_rows, validation_rows, test_rows, classes]
rows: [dataset, domain]
columns: [measure]
notes:
  - The paper counts the validation samples as training samples.
  - datasets: [madelon]
    text: The paper splits it 2,080/520, and its code 2,000/600.
