name: semi_mim
label: Semi-MIM
_target_: featsift.baselines.SemiMIM
_search_:
  bins: tag(log, int(interval(2, 64)))
