name: gfs_no_graph
label: G-FS without graph
_target_: featsift.GFS
encoder: null
_search_:
  batch_size: [16, 32, 64, 128, 256]
  learning_rate: tag(log, interval(0.0002, 0.02))
