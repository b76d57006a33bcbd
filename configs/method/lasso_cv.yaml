name: lasso_cv
label: LASSO
_target_: featsift.baselines.LassoCV
