# Stratified folds, redrawn for each seed. Each fold is the test part once.
name: cv
folds: 5
