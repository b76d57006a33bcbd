defaults: [noisy_20, _self_]
name: noisy_30
label: Noisy, 30 informative
relevant: 30
