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
    note: These are the unsmoothed images. The paper's copy is probably smoothed, so that a few pixels tell more.
    files:
      - path: usps.parquet
        sha256: 248f66d72e1d93ef948c8ac1bcd32113de64974efb2048cd063a52df469d6f57
