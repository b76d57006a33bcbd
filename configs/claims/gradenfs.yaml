title: GradEnFS
methods: [gradenfs_batch, gradenfs_epoch]
citation: Liu et al., "Supervised Feature Selection via Ensemble Gradient Information from Sparse Neural Networks", AISTATS 2024.
checks:
  # STG has none, since a sample cannot give it as many steps as 100 epochs of all MNIST do.
  - methods: [lassonet]
    covers: [mnist_6k]
    claim:
      text: On MNIST, our LassoNet has a narrower network and a shorter path, which is a reduced budget.
      source: Ours
      exhibit: gradenfs/longer-training
      where: {method: [lassonet]}
      subjects: {setting: [Reduced]}
      baselines: {setting: [Full]}
claims:
  - text: GradEnFS, in its better variant, is the best selector on six of the nine datasets.
    source: Section 4.3
    exhibit: gradenfs/table2
    subjects: {method: [gradenfs_batch, gradenfs_epoch]}
    baselines: {method: [fisher, cmim, icap, rfs, lassonet, stg, qs]}
    needs: 6
  - text: On most datasets, the best selector is a neural one.
    source: Section 4.3
    exhibit: gradenfs/table2
    subjects: {method: [lassonet, stg, qs, gradenfs_batch, gradenfs_epoch]}
    baselines: {method: [fisher, cmim, icap, rfs]}
  - text: On Madelon, GradEnFS is ahead of the other methods.
    source: Section 4.3
    exhibit: gradenfs/table2
    where: {dataset: [madelon]}
    subjects: {method: [gradenfs_batch, gradenfs_epoch]}
    baselines: {method: [fisher, cmim, icap, rfs, lassonet, stg, qs]}
  - text: The sparse network has about 96% fewer weights and FLOPs than STG's, or fewer still.
    source: Section 4.3
    exhibit: gradenfs/table3
    where: {measure: [params_1e5, flops_1e6]}
    subjects: {method: [gradenfs_epoch]}
    baselines: {method: [stg]}
    needs: all
    tolerance: -0.955  # what rounds to 96%
  - text: GradEnFS converges faster than QS, so it is ahead after 5 epochs.
    source: Sections 1 and 5.1
    exhibit: gradenfs/fig2
    where: {setting: ['5']}
    subjects: {method: [gradenfs_batch]}
    baselines: {method: [qs]}
  - text: On most datasets, 20 epochs give a result close to that of 100.
    source: Section 5.1
    exhibit: gradenfs/fig10
    subjects: {setting: ['20']}
    baselines: {setting: ['100']}
    tolerance: 0.02
  - text: Among noise, GradEnFS finds the most informative features at most values of K.
    source: Section 5.3
    exhibit: gradenfs/fig4
    subjects: {method: [gradenfs_epoch]}
    baselines: {method: [fisher, cmim, icap, rfs, lassonet, stg, qs]}
  - text: Among noise, neural methods find more informative features than the others.
    source: Section 5.3
    exhibit: gradenfs/fig4
    subjects: {method: [lassonet, stg, qs, gradenfs_epoch]}
    baselines: {method: [fisher, cmim, icap, rfs]}
  - text: Most datasets do better with batch updates than with epoch updates.
    source: Appendix D.2
    exhibit: gradenfs/table8
    subjects: {method: [gradenfs_batch]}
    baselines: {method: [gradenfs_epoch]}
  - text: On most of the non-biological datasets, the ensemble helps, so β = 1 beats β = 0.
    source: Appendix E
    exhibit: gradenfs/fig6
    subjects: {setting: ['1.0']}
    baselines: {setting: ['0.0']}
  - text: Accuracy drops when β exceeds 1.
    source: Appendix E
    exhibit: gradenfs/fig6
    subjects: {setting: ['1.0']}
    baselines: {setting: ['1.1', '1.3', '1.5', '1.7', '2.0']}
  - text: GradEnFS, in its better variant, beats Lasso on six of the nine datasets.
    source: Appendix F.5
    exhibit: gradenfs/table9
    subjects: {method: [gradenfs_batch, gradenfs_epoch]}
    baselines: {method: [lasso]}
    needs: 6
