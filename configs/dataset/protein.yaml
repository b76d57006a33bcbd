name: protein
label: Protein
task: regression
shape: [45730, 9]
credit: Prashant Singh Rana (CASP 5 to 9)
copies:
  - format: arff
    options: {target: RMSD}
    files:
      - path: openml/44963.arff
        openml_id: 44963
  - format: parquet
    options: {target: RMSD}
    files:
      - path: protein.parquet
        sha256: c746331403d247cafcdece4b36a75b1a35a169224aa9a554a70976c9c44bdf97
