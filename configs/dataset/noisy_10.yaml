defaults: [noisy_20, _self_]
name: noisy_10
label: Noisy, 10 informative
relevant: 10
