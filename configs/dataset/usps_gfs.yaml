defaults: [usps, _self_]
name: usps_gfs
sample: {rows: 5000}  # the first ones, as in the G-FS authors' code
