name: jmi
label: JMI
_target_: featsift.baselines.JMI
_search_:
  bins: tag(log, int(interval(2, 64)))
