name: gfs_no_graph
label: G-FS without graph
_target_: featsift.GFS
encoder: null
