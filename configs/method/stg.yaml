name: stg
label: STG
_target_: featsift.baselines.STG
_search_:
  lam: tag(log, interval(0.01, 10.0))
  learning_rate: tag(log, interval(0.0001, 0.01))
