name: usps
label: USPS
task: classification
shape: [9298, 256]
classes: 10
domain: digits
credit: J. J. Hull 1994; LeCun et al. 1990
copies:
  - format: mat
    files:
      - path: scikit-feature/USPS.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/USPS.mat
  - format: parquet
    files:
      - path: usps-smoothed.parquet
        sha256: 018e27c069352e5017c4f474d323cac8256302650881c34e09976b45e68871db
