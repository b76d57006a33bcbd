based_on: gradenfs/fig10
title: The validation loss of the network of GradEnFS (batch)
seeds: 5
evaluator: validation_loss
measures: [validation_loss]
set: {}
sweeps: []
