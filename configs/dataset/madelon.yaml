name: madelon
label: Madelon
task: classification
shape: [2600, 500]
classes: 2
provided_train: 2000
domain: artificial
credit: Isabelle Guyon (NIPS 2003 challenge); collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/madelon.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/madelon.mat
        sha256: 7dc9c9ff8d902651948e2df7f9cb6ed38c5d91e4c4159914cecb1ddbc7def12c
