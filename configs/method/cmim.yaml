name: cmim
label: CMIM
_target_: featsift.baselines.CMIM
