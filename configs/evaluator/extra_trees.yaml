name: extra_trees
label: ExtraTrees
classification: sklearn.ensemble.ExtraTreesClassifier
regression: sklearn.ensemble.ExtraTreesRegressor
