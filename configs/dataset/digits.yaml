name: digits
label: Digits
task: classification
shape: [1797, 64]
classes: 10
credit: E. Alpaydin and C. Kaynak; shipped with scikit-learn
copies:
  - format: sklearn
    options: {function: load_digits, return_X_y: true}
