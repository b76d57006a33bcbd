name: icap
label: ICAP
_target_: featsift.baselines.ICAP
