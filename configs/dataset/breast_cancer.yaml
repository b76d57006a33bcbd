name: breast_cancer
label: Breast cancer
task: classification
shape: [569, 30]
classes: 2
credit: Wolberg, Street and Mangasarian; shipped with scikit-learn
copies:
  - format: sklearn
    options: {function: load_breast_cancer, return_X_y: true}
