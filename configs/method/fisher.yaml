name: fisher
label: Fisher
_target_: featsift.baselines.Fisher
