name: set_mlp
label: SET-MLP
classification: featsift.sparse.predictor.SETClassifier
regression: featsift.sparse.predictor.SETRegressor
settings: {epochs: 100}  # the default, stated so that a budget can say how it is reduced
