name: mnist
label: MNIST
task: classification
shape: [70000, 784]
classes: 10
provided_train: 60000
domain: digits
credit: LeCun, Cortes and Burges
copies:
  - format: idx
    files:
      - path: mnist/train-images-idx3-ubyte.gz
        url: https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
        sha256: ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
      - path: mnist/train-labels-idx1-ubyte.gz
        url: https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
        sha256: 65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
      - path: mnist/t10k-images-idx3-ubyte.gz
        url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
        sha256: 0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
      - path: mnist/t10k-labels-idx1-ubyte.gz
        url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
        sha256: ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
  - format: arff
    options: {target: class}
    files:
      - path: openml/554.arff
        openml_id: 554
