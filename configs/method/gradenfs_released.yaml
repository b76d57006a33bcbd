name: gradenfs_released
label: GradEnFS (as released)
_target_: featsift.GradEnFS
update: batch
engine: torch
released: true
