name: gradenfs_batch
label: GradEnFS (batch)
_target_: featsift.GradEnFS
update: batch
