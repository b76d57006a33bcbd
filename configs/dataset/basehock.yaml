name: basehock
label: BASEHOCK
task: classification
shape: [1993, 4862]
classes: 2
domain: text
credit: Ken Lang (20 Newsgroups); collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/BASEHOCK.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/BASEHOCK.mat
        sha256: e0452e0f3c0fefdc5cb6352165e4ba4a25c3a2a7b5a5b4d44e103742d6317aa0
