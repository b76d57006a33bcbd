defaults: [mnist, _self_]
name: mnist_gfs
provided_train: null
sample: {rows: 2000}  # the first ones, as in the G-FS authors' code
