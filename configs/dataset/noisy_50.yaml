defaults: [noisy_20, _self_]
name: noisy_50
label: Noisy, 50 informative
relevant: 50
