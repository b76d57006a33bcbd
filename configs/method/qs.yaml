name: qs
label: QS
_target_: featsift.baselines.QS
_search_:
  epsilon: tag(log, int(interval(1, 30)))
  learning_rate: tag(log, interval(0.0001, 0.05))
