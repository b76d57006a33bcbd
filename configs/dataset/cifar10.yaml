name: cifar10
label: CIFAR-10
task: classification
shape: [10000, 3072]
classes: 10
note: The first 10,000 training images. The paper gives only their number.
credit: Krizhevsky, Nair and Hinton
copies:
  - format: cifar
    options: {member: cifar-10-batches-bin/data_batch_1.bin}
    files:
      - path: cifar-10-binary.tar.gz
        url: https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz
  - format: cifar
    files:
      - path: cifar10-data_batch_1.bin.gz
        sha256: cee916563c9f80d84e3cc88e17fdc0941787f1244f00a67874d45b261883ada5
