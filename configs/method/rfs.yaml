name: rfs
label: RFS
_target_: featsift.baselines.RFS
_search_:
  gamma: tag(log, interval(0.01, 100.0))
