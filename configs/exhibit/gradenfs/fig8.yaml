based_on: gradenfs/table2
title: Feature selection methods by K
kind: curves
ks: [25, 50, 75, 100, 150, 200]
