name: gradenfs_released
label: GradEnFS (as released)
_target_: featsift.GradEnFS
update: batch
engine: torch
released: true
_search_:
  beta: interval(0.5, 1.1)
  epsilon: tag(log, int(interval(1, 30)))
  learning_rate: tag(log, interval(0.0001, 0.01))
