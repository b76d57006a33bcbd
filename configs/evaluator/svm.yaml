name: svm
label: SVM
classification: sklearn.svm.SVC
regression: sklearn.svm.SVR
