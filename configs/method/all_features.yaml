name: all_features
label: All features
_target_: featsift.baselines.AllFeatures
