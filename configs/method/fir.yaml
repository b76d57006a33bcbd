name: fir
label: FIR
_target_: featsift.baselines.FIR
_search_:
  learning_rate: tag(log, interval(0.0001, 0.01))
