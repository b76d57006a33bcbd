name: concrete
label: Concrete
task: regression
shape: [1030, 8]
credit: I-Cheng Yeh 1998
copies:
  - format: arff
    options: {target: strength}
    files:
      - path: openml/44959.arff
        openml_id: 44959
  - format: parquet
    files:
      - path: concrete.parquet
        sha256: 57f62135093c1400693e7321c5a536e67280204742bdabf64c60e7867e8b94d7
