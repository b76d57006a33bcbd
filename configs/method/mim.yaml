name: mim
label: MIM
_target_: featsift.baselines.MIM
