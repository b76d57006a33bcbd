based_on: gradenfs/fig13
title: The importance of MNIST's pixels to GradEnFS (epoch) as training goes on, at ε = 50
methods: [gradenfs_epoch]
