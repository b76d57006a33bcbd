based_on: gradenfs/table2
title: Feature selection methods by K
kind: curves
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch, all_features, random]
ks: [25, 50, 75, 100, 150, 200]
highlight: [gradenfs_batch, gradenfs_epoch]
