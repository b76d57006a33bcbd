name: frufs
label: FRUFS
_target_: featsift.baselines.FRUFS
