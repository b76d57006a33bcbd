name: gfs_no_batch
label: G-FS without batch attention
_target_: featsift.GFS
attention: row
