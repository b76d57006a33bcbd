name: sans
label: SANs
_target_: featsift.baselines.SANs
