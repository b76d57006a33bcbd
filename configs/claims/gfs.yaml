title: G-FS
methods: [gfs, gfs_no_graph, gfs_no_batch]
citation: Tan, Qiu and Gui, "Graph Representation Learning Enhanced Semi-supervised Feature Selection", 2024.
inferred: [A-SFS, IGRM]
other_data:
  gas: Our copy of GAS lacks two of the ten batches of its drifting sensors.
  mnist_gfs: Every method scores far more on our MNIST than in the paper, which we infer used a noisy form of it.
checks:
  - methods: [gfs, gfs_no_batch]
    # An image dataset, and two with more features than a mini-batch holds.
    covers: [optdigits, micro_mass, tecator]
    claim:
      text: Our G-FS is pretrained on mini-batches, which is a reduced budget.
      source: Ours
      exhibit: gfs/longer-training
      subjects: {setting: [Mini-batches]}
      baselines: {setting: [Whole graph]}
claims:
  - text: G-FS leads its ten baselines across the twelve datasets.
    source: Abstract
    exhibit: gfs/table1
    subjects: {method: [gfs]}
    baselines: {method: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs]}
    needs: 11  # as in the paper's Table 1, where it loses Tecator
  - text: G-FS leads the self-supervised baselines.
    source: Abstract
    exhibit: gfs/table1
    subjects: {method: [gfs]}
    baselines: {method: [asfs, sefs]}
    needs: 8  # the paper has SEFS on nine datasets, and ahead on Tecator
  - text: G-FS owes a gain to its graph.
    source: Section 4.4
    exhibit: gfs/figA2
    subjects: {method: [gfs]}
    baselines: {method: [gfs_no_graph]}
  - text: G-FS owes a gain to batch attention.
    source: Section 4.4
    exhibit: gfs/figA2
    subjects: {method: [gfs]}
    baselines: {method: [gfs_no_batch]}
  - text: With few labels, G-FS is ahead of the self-supervised baselines.
    source: Section 4.2.2
    exhibit: gfs/fig4
    where: {sweep: [Labelled samples], setting: ['10', '20', '50', '100', '200']}
    subjects: {method: [gfs]}
    baselines: {method: [asfs, sefs]}
  - text: From 500 to 5,000 unlabelled samples, G-FS stays ahead of the self-supervised baselines.
    source: Section 4.2.2
    exhibit: gfs/fig4
    where: {sweep: [Unlabelled samples]}
    subjects: {method: [gfs]}
    baselines: {method: [asfs, sefs]}
  - text: With one label a class, G-FS is the best across the values of K.
    source: Section 4.2.3
    exhibit: gfs/fig5
    subjects: {method: [gfs]}
    baselines: {method: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs]}
  - text: The table that G-FS reconstructs clusters better, by NMI and silhouette, than the raw one and than that of A-SFS.
    source: Section 4.2.1 and Appendix D
    exhibit: gfs/figA5
    subjects: {setting: [G-FS]}
    baselines: {setting: [Raw, A-SFS]}
  - text: On the synthetic data, G-FS's first 15 features have the best score and the most relevant ones.
    source: Section 4.3
    exhibit: gfs/table2
    where: {k: ['15']}
    subjects: {method: [gfs]}
    baselines: {method: [lasso_cv, lgb, xgb, fir, sans, semi_jmi, semi_mim, asfs]}
  - text: The G2SAT encoder is better than EGCN and IGRM.
    source: Section 4.4
    exhibit: gfs/table3
    subjects: {setting: [G2SAT]}
    baselines: {setting: [EGCN, IGRM]}
  - text: With 10% and 30% of values missing, G-FS is the best on most datasets.
    source: Appendix E
    exhibit: gfs/tableA7
    where: {setting: ['0.1', '0.3']}
    subjects: {method: [gfs]}
    baselines: {method: [xgb, fir, sans, asfs, sefs]}
