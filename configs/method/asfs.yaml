name: asfs
label: A-SFS
_target_: featsift.baselines.ASFS
_search_:
  batch_size: [16, 32, 64, 128, 256]
  learning_rate: tag(log, interval(0.0002, 0.02))
