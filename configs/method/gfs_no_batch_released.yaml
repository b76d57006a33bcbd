name: gfs_no_batch_released
label: G-FS without batch attention (as released)
_target_: featsift.GFS
attention: released
_search_:
  batch_size: [16, 32, 64, 128, 256]
  learning_rate: tag(log, interval(0.0002, 0.02))
