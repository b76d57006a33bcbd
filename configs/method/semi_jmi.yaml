name: semi_jmi
label: Semi-JMI
_target_: featsift.baselines.SemiJMI
_search_:
  bins: tag(log, int(interval(2, 64)))
