name: pdgfr
label: Pdgfr
task: regression
shape: [79, 320]
credit: R. Guha and P. Jurs 2004; collected by M. F. Amasyali
copies:
  - format: arff
    files:
      - path: openml/409.arff
        openml_id: 409
  - format: parquet
    files:
      - path: pdgfr.parquet
        sha256: e1a64c50c1a921d732edf3e4f2207d3754d8e1816c38aa471f9c2b2e0e614f89
