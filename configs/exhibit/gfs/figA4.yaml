based_on: gfs/tableA3
title: The values of USPS, raw and reconstructed by G-FS
kind: density
datasets: [usps_gfs]
methods: [gfs]
evaluator: density
measures: [none]
seeds: 1
panels: [dataset, method]
