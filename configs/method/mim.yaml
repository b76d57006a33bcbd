name: mim
label: MIM
_target_: featsift.baselines.MIM
_search_:
  bins: tag(log, int(interval(2, 64)))
