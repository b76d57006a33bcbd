name: xgb
label: XGBoost
_target_: featsift.baselines.XGBoost
_search_:
  n_estimators: tag(log, int(interval(10, 500)))
