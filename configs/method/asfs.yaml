name: asfs
label: A-SFS
_target_: featsift.baselines.ASFS
