name: semi_jmi
label: Semi-JMI
_target_: featsift.baselines.SemiJMI
