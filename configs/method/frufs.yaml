name: frufs
label: FRUFS
_target_: featsift.baselines.FRUFS
_search_:
  n_estimators: tag(log, int(interval(10, 500)))
