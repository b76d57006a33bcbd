title: G-FS
citation: Tan, Qiu and Gui, "Graph Representation Learning Enhanced Semi-supervised Feature Selection", 2024.
checks:
  - methods: [gfs, gfs_no_batch]
    claim:
      text: Our G-FS is pretrained on mini-batches, which is a cut.
      source: Ours
      exhibit: gfs/longer-training
      subjects: {setting: [Mini-batches]}
      rivals: {setting: [Whole graph]}
claims:
  - text: G-FS leads its ten rivals on all twelve datasets.
    source: Abstract
    exhibit: gfs/table1
    subjects: {method: [gfs]}
    rivals: {method: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs]}
    needs: all
  - text: G-FS leads the two self-supervised methods on all twelve.
    source: Abstract
    exhibit: gfs/table1
    subjects: {method: [gfs]}
    rivals: {method: [asfs, sefs]}
    needs: all
  - text: G-FS owes a gain to its graph.
    source: Section 4.4
    exhibit: gfs/tableA3
    subjects: {method: [gfs]}
    rivals: {method: [gfs_no_graph]}
  - text: G-FS owes a gain to batch attention.
    source: Section 4.4
    exhibit: gfs/figA2
    per: [dataset, k]
    subjects: {method: [gfs]}
    rivals: {method: [gfs_no_batch]}
  - text: G-FS needs fewer labels. With few, it is ahead of A-SFS and SEFS.
    source: Section 4.2.2
    exhibit: gfs/fig4
    where: {sweep: [Labelled rows], setting: ['10', '20', '50', '100', '200']}
    per: [dataset, setting]
    subjects: {method: [gfs]}
    rivals: {method: [asfs, sefs]}
  - text: From 500 to 5,000 unlabelled rows, G-FS keeps its lead over A-SFS and SEFS.
    source: Section 4.2.2
    exhibit: gfs/fig4
    where: {sweep: [Unlabelled rows]}
    per: [dataset, setting]
    subjects: {method: [gfs]}
    rivals: {method: [asfs, sefs]}
    needs: all
  - text: With one label a class, G-FS is the best at most values of K.
    source: Section 4.2.3
    exhibit: gfs/fig5
    per: [dataset, k]
    subjects: {method: [gfs]}
    rivals: {method: [lasso_cv, lgb, xgb, ccm, fir, sans, semi_jmi, semi_mim, asfs, sefs]}
  - text: The table that G-FS rebuilds clusters better than the raw one and than that of A-SFS.
    source: Section 4.2.1 and Appendix D
    exhibit: gfs/figA5
    where: {measure: [silhouette]}
    subjects: {setting: [G-FS]}
    rivals: {setting: [Raw, A-SFS]}
    needs: all
  - text: On the synthetic data, G-FS finds the most relevant columns among its first 15.
    source: Section 4.3
    exhibit: gfs/table2
    where: {measure: [relevant_count], k: ['15']}
    subjects: {method: [gfs]}
    rivals: {method: [lasso_cv, lgb, xgb, fir, sans, semi_jmi, semi_mim, asfs]}
  - text: The G2SAT encoder is better than EGCN and IGRM.
    source: Section 4.4
    exhibit: gfs/table3
    subjects: {setting: [G2SAT]}
    rivals: {setting: [EGCN, IGRM]}
    needs: all
  - text: With 10% and 30% of cells missing, G-FS is the best on most datasets.
    source: Appendix E
    exhibit: gfs/tableA7
    where: {setting: ['0.1', '0.3']}
    per: [dataset, setting]
    subjects: {method: [gfs]}
    rivals: {method: [xgb, fir, sans, asfs, sefs]}
