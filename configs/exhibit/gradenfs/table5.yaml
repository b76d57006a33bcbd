based_on: gradenfs/table2
title: The methods compared, with KNN as the evaluator
evaluator: knn
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch, all_features, random]
inherit_notes: true
