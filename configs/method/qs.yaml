name: qs
label: QS
_target_: featsift.baselines.QS
