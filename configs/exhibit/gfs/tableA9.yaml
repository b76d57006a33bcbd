based_on: gfs/tableA8
title: The time that pretraining takes on MNIST
methods: [asfs, sefs, gfs]
measures: [pretraining_seconds]
seeds: 1
notes:
  - Ours are CPU seconds, on whichever machine made the run.
  - methods: [gfs]
    text: The paper names a TITAN RTX.
