name: icap
label: ICAP
_target_: featsift.baselines.ICAP
_search_:
  bins: tag(log, int(interval(2, 64)))
