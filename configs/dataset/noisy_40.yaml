defaults: [noisy_20, _self_]
name: noisy_40
label: Noisy, 40 informative
relevant: 40
