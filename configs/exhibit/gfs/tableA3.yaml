title: Selection with labels on a tenth of the samples, with unsupervised baselines too
protocol: gfs
evaluator: lightgbm
seeds: 10
k: 10  # for a dataset of your own
datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete,
           cifar10, micro_mass, mnist_gfs, isolet_gfs, usps_gfs, pixel, gas, optdigits]
dataset_k: {mbgm: 11, pdgfr: 10, tecator: 12, cpu_act: 3, protein: 3, concrete: 3,
            cifar10: 92, micro_mass: 39, mnist_gfs: 24, isolet_gfs: 18, usps_gfs: 8, pixel: 8, gas: 5, optdigits: 6}
methods: [frufs, aefs, lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs, gfs, gfs_no_graph, random]
ids: {mnist_gfs: mnist, isolet_gfs: isolet, usps_gfs: usps, lasso_cv: lasso}
notes:
  - The shortage of labels binds the selector only. The evaluator trains on 70% of the samples with all their labels.
  - methods: [asfs, sefs, gfs]
    datasets: [mbgm, pdgfr, tecator, cpu_act, protein, concrete]
    text: The regression target is not scaled, as in the code of G-FS's authors.
  - methods: [asfs]
    text: It is inferred from its abstract and from VIME, since neither its code nor its paper's body was available.
