name: ccm
label: CCM
_target_: featsift.baselines.CCM
_search_:
  epsilon: tag(log, interval(0.0001, 1.0))
