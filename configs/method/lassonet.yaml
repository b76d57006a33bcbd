name: lassonet
label: LassoNet
_target_: featsift.baselines.LassoNet
_search_:
  M: tag(log, interval(1.0, 100.0))
  learning_rate: tag(log, interval(0.0001, 0.01))
