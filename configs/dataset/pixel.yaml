name: pixel
label: Pixel
task: classification
shape: [2000, 240]
classes: 10
credit: Robert P. W. Duin
copies:
  - format: arff
    options: {target: class}
    files:
      - path: openml/20.arff
        openml_id: 20
  - format: arff
    options: {target: class}
    files:
      - path: mfeat-pixel.arff.gz
        sha256: ace5f757d512ba00bc81bb408952bcddbc20aafdcfc7484e47322040723db37c
