name: catboost
label: CatBoost
classification: catboost.CatBoostClassifier
regression: catboost.CatBoostRegressor
# The first two are CatBoost's defaults, stated so that a budget can say how it is reduced.
settings: {iterations: 1000, border_count: 254, thread_count: 1, verbose: 0, allow_writing_files: false}
