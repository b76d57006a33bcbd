name: svm
label: SVM
classification: featsift.experiments.specs.svm.BlockSVC
regression: sklearn.svm.SVR
