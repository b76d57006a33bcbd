name: knn
label: KNN
classification: sklearn.neighbors.KNeighborsClassifier
regression: sklearn.neighbors.KNeighborsRegressor
