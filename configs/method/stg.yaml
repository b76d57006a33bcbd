name: stg
label: STG
_target_: featsift.baselines.STG
