name: rfe
label: RFE
_target_: featsift.baselines.RFE
