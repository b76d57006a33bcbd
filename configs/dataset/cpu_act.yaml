name: cpu_act
label: CPU
task: regression
shape: [8192, 21]
credit: DELVE (comp-activ), through Luis Torgo's collection
copies:
  - format: arff
    files:
      - path: openml/197.arff
        openml_id: 197
  - format: arff
    files:
      - path: cpu_act.arff.gz
        sha256: bd0f33e9bbdb02b8124d69b7f67bcea21b998d02dba0a306b3a95fdad9188918
