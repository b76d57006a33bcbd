based_on: gradenfs/fig13
title: The 100 pixels of MNIST that are chosen as training goes on, at ε = 50
evaluator: selected
k: 100
