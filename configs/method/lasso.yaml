name: lasso
label: Lasso
_target_: featsift.baselines.Lasso
