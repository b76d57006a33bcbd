name: gfs
label: G-FS
_target_: featsift.GFS
