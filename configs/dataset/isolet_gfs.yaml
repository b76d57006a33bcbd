name: isolet_gfs
label: Isolet
task: classification
shape: [7797, 617]
classes: 26
sample: {rows: 2600, balanced: true}
note: Our own draw of samples, equal by class. The paper gives only their number.
credit: Ron Cole and Mark Fanty
copies:
  - format: arff
    options: {target: class}
    files:
      - path: openml/300.arff
        openml_id: 300
  - format: parquet
    options: {target: class}
    files:
      - path: isolet.parquet
        sha256: be0147b4b2111460dbb02c25d601c4f6b764af8775198cba425485fbb4e1db92
