based_on: gradenfs/table2
evaluator: knn
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch, all_features, random]
notes:
  - The notes of Table 2 hold here too.
