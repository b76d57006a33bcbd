name: mbgm
label: MBGM
task: regression
shape: [4209, 359]
note: >-
  The paper's 359 features are taken to be the original 376 less 12 constant ones and the 5 with over 20
  categories. The other 3 categorical features are numbered alphabetically.
credit: Daimler (Mercedes-Benz Greener Manufacturing, Kaggle 2017)
copies:
  - format: arff
    options:
      target: y
      drop: [X0, X1, X2, X5, X8, X11, X93, X107, X233, X235, X268, X289, X290, X293, X297, X330, X347, ID]
      categorical: [X3, X4, X6]
    files:
      - path: openml/42570.arff
        openml_id: 42570
  - format: csv
    options:
      target: y
      drop: [X0, X1, X2, X5, X8, X11, X93, X107, X233, X235, X268, X289, X290, X293, X297, X330, X347, ID]
      categorical: [X3, X4, X6]
    files:
      - path: mercedes-benz.csv.gz
        sha256: 6d6016d51b25bf4b112640786f85f41e88c3740baf82663d636a237f8965ea8f
