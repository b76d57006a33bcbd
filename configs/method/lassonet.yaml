name: lassonet
label: LassoNet
_target_: featsift.baselines.LassoNet
