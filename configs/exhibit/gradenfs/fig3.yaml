based_on: gradenfs/fig13
methods: [gradenfs_epoch]
