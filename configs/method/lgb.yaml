name: lgb
label: LightGBM
_target_: featsift.baselines.LightGBM
_search_:
  n_estimators: tag(log, int(interval(10, 500)))
