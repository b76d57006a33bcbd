name: fir
label: FIR
_target_: featsift.baselines.FIR
