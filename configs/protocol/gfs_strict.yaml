# The same splits and labels, but nothing sees a test sample, and the evaluator has no more labels than the selector.
defaults: [gfs, _self_]
name: gfs_strict
shared_pretraining_seed: null
strict_labels: true
