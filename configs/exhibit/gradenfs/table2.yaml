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
  - AutoSelector is ours, and is in neither paper. It was designed on the first seven of these datasets and on a sample of MNIST, with other seeds.
  - The published Fisher, CMIM, ICAP and RFS figures are not targets. On Madelon they recur when scikit-feature's
    output is misread as feature indices, and the text datasets probably share that cause.
  - CMIM and ICAP count values in 5 bins of equal frequency. The paper mentions no binning.
  - Madelon and MNIST keep their providers' splits, so any spread there comes from the method's or the evaluator's seed.
