based_on: gradenfs/table2
evaluator: knn
notes:
  - The notes of Table 2 hold here too.
