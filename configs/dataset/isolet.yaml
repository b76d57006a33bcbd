name: isolet
label: Isolet
task: classification
shape: [1560, 617]
classes: 26
domain: speech
credit: Ron Cole and Mark Fanty; collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/Isolet.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/Isolet.mat
        sha256: ea73c69b1342a7def8199458e53a70307a83d557eceb2579863dda57c3ccd2b1
