name: cmim
label: CMIM
_target_: featsift.baselines.CMIM
_search_:
  bins: tag(log, int(interval(2, 64)))
