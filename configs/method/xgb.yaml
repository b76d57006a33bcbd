name: xgb
label: XGBoost
_target_: featsift.baselines.XGBoost
