name: lightgbm
label: LightGBM
classification: lightgbm.LGBMClassifier
regression: lightgbm.LGBMRegressor
# The first three are the G-FS authors'. A fixed layout keeps a timing test from choosing the order of sums.
settings: {n_estimators: 100, num_leaves: 100, learning_rate: 0.05, force_col_wise: true, n_jobs: 1, verbose: -1}
