name: micro_mass
label: Micro
task: classification
shape: [571, 1300]
classes: 20
sample: {rows: 200, balanced: true}
note: Our own draw of samples, equal by class. The paper gives only their number.
credit: Pierre Mahé and Jean-Baptiste Veyrieras (bioMérieux)
copies:
  - format: arff
    options: {target: Class}
    files:
      - path: openml/1515.arff
        openml_id: 1515
  - format: arff
    options: {target: Class}
    files:
      - path: micro-mass.arff.gz
        sha256: b4109c3ac28c6d248993fb1936df6137414c9d90efb46179880948e4cb46aa9f
