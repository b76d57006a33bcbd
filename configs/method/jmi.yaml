name: jmi
label: JMI
_target_: featsift.baselines.JMI
