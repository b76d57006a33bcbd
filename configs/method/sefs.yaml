name: sefs
label: SEFS
_target_: featsift.baselines.SEFS
_search_:
  lam: tag(log, interval(0.1, 10.0))
