based_on: gradenfs/table2
title: The share of their 20 features of Madelon that two methods have in common
kind: overlap
datasets: [madelon]
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch]
measures: [none]
