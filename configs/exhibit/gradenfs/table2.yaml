title: Feature selection methods compared
protocol: gradenfs
evaluator: svm
seeds: 5
k: 50
dataset_k: {madelon: 20}
datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20, usps, mnist]
methods: [fisher, cmim, icap, rfs, lassonet, stg, qs, gradenfs_batch, gradenfs_epoch, auto, all_features, random]
substitutes:
  gradenfs_batch: {mnist: mnist_6k}
notes:
  - methods: [auto]
    text: It is in neither paper.
  - methods: [auto]
    datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20]
    text: It was designed on these data, with other seeds.
  - methods: [auto]
    datasets: [mnist]
    text: It was designed on a sample of these data, with other seeds.
  - methods: [fisher, cmim, icap, rfs]
    datasets: [basehock, pcmac, prostate_ge, tox_171, madelon, isolet, coil20, usps, mnist]
    text: The published figures are not targets for ours.
  - methods: [fisher, cmim, icap, rfs]
    datasets: [madelon]
    text: The published figures of Table 2 recur when scikit-feature's output is read as feature indices.
  - methods: [fisher, cmim, icap, rfs]
    datasets: [basehock, pcmac]
    text: The published figures probably come from reading scikit-feature's output as feature indices.
  - methods: [cmim, icap]
    text: Values are counted in 5 bins of equal frequency. The paper mentions no binning.
  - datasets: [madelon, mnist]
    text: The providers' split is kept, so any spread comes from the method's or the evaluator's seed.
