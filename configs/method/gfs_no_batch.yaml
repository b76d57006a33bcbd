name: gfs_no_batch
label: G-FS without batch attention
_target_: featsift.GFS
attention: row
_search_:
  batch_size: [16, 32, 64, 128, 256]
  learning_rate: tag(log, interval(0.0002, 0.02))
