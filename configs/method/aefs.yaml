name: aefs
label: AEFS
_target_: featsift.baselines.AEFS
_search_:
  group_penalty: tag(log, interval(0.03, 3.0))
  weight_decay: tag(log, interval(0.003, 0.3))
