name: rfs
label: RFS
_target_: featsift.baselines.RFS
