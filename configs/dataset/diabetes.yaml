name: diabetes
label: Diabetes
task: regression
shape: [442, 10]
credit: Efron, Hastie, Johnstone and Tibshirani 2004; shipped with scikit-learn
copies:
  - format: sklearn
    options: {function: load_diabetes, return_X_y: true}
