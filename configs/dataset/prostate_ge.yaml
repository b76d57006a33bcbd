name: prostate_ge
label: Prostate_GE
task: classification
shape: [102, 5966]
classes: 2
domain: biological
credit: Singh et al. 2002; collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/Prostate-GE.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/Prostate-GE.mat
        sha256: 050b598534dbc662f23e30f39b41354b61d02ab8567837bcf9b1091c1c636ab4
