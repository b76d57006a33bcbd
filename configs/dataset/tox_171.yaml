name: tox_171
label: TOX_171
task: classification
shape: [171, 5748]
classes: 4
domain: biological
credit: Original study not identified; collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/TOX-171.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/TOX-171.mat
        sha256: f52f57e61775b7830c84750456d7fadfd220d1cc8eed26419c3390eb9216cc84
