name: gfs
label: G-FS
_target_: featsift.GFS
_search_:
  batch_size: [16, 32, 64, 128, 256]
  learning_rate: tag(log, interval(0.0002, 0.02))
