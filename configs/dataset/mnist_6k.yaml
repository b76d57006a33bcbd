defaults: [mnist, _self_]
name: mnist_6k
label: MNIST (6,000 samples)
keep: [6000, 1000]
note: Only 6,000 training and 1,000 test samples, as in the paper (here the first ones). Not comparable with full MNIST.
