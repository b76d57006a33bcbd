name: random
label: Random
_target_: featsift.baselines.RandomFeatures
