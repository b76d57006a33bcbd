# The G-FS paper's. Test samples serve as unlabelled samples, and the evaluator gets every training label.
name: gfs
test_fraction: 0.3
validation_fraction: 0
stratify: false
metric: micro_f1
label_fraction: 0.1
shared_pretraining_seed: 0
