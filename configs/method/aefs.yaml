name: aefs
label: AEFS
_target_: featsift.baselines.AEFS
