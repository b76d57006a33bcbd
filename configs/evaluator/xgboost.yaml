name: xgboost
label: XGBoost
classification: xgboost.XGBClassifier
regression: xgboost.XGBRegressor
settings: {n_jobs: 1}
