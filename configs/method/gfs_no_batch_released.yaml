name: gfs_no_batch_released
label: G-FS without batch attention (as released)
_target_: featsift.GFS
attention: released
