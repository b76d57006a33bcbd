name: lgb
label: LightGBM
_target_: featsift.baselines.LightGBM
