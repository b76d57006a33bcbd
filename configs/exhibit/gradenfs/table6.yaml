based_on: gradenfs/table2
evaluator: extra_trees
notes:
  - The notes of Table 2 hold here too.
