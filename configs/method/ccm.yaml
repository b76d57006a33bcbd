name: ccm
label: CCM
_target_: featsift.baselines.CCM
