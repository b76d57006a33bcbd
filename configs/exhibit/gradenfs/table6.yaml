based_on: gradenfs/table2
title: The methods compared, with ExtraTrees as the evaluator
evaluator: extra_trees
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch, all_features, random]
inherit_notes: true
