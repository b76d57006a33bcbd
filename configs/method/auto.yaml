name: auto
label: AutoSelector (ours)
_target_: featsift.AutoSelector
