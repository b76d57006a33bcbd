name: pcmac
label: PCMAC
task: classification
shape: [1943, 3289]
classes: 2
domain: text
credit: Ken Lang (20 Newsgroups); collected by Li et al. 2018 (scikit-feature)
copies:
  - format: mat
    files:
      - path: scikit-feature/PCMAC.mat
        url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/PCMAC.mat
        sha256: 9999dfccf97ab88f87127dd3457da436acb75cda9f0af4750e7cae5fe1a31b25
