based_on: gradenfs/table2
title: GradEnFS over more runs
methods: [gradenfs_batch, gradenfs_epoch]
seeds: 20
