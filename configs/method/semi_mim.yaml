name: semi_mim
label: Semi-MIM
_target_: featsift.baselines.SemiMIM
