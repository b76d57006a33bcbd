name: sans
label: SANs
_target_: featsift.baselines.SANs
_search_:
  dropout: interval(0.0, 0.5)
  learning_rate: tag(log, interval(0.0001, 0.01))
