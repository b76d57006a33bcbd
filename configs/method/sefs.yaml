name: sefs
label: SEFS
_target_: featsift.baselines.SEFS
