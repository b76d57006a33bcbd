name: gradenfs_epoch
label: GradEnFS (epoch)
_target_: featsift.GradEnFS
update: epoch
