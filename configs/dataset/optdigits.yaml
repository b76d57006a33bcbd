name: optdigits
label: Optdigits
task: classification
shape: [5620, 64]
classes: 10
sample: {rows: 5000}  # the first ones, as in the authors' code
credit: E. Alpaydin and C. Kaynak
copies:
  - format: arff
    options: {target: class}
    files:
      - path: openml/28.arff
        openml_id: 28
  - format: arff
    options: {target: class}
    files:
      - path: optdigits.arff.gz
        sha256: e86f102c957f41c7022b187766b0f9949a54ae8cedc492de1cc29765f060358a
