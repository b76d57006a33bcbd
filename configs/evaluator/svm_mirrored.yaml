# Scores the mirror images of the chosen features, as happens when scikit-feature's output is misread.
defaults: [svm, _self_]
name: svm_mirrored
mirrored: true
