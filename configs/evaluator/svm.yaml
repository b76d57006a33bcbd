name: svm
label: SVM
classification: featsift.experiments.svm.BlockSVC
regression: sklearn.svm.SVR
