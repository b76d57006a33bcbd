# As in the paper, the features include moisture and protein, which nearly give away the target.
name: tecator
label: Tecator
task: regression
shape: [240, 124]
credit: Tecator AB, recorded on an Infratec Food and Feed Analyzer; Borggaard and Thodberg
copies:
  - format: arff
    options: {target: fat}
    files:
      - path: openml/505.arff
        openml_id: 505
  - format: arff
    options: {target: fat}
    files:
      - path: tecator.arff.gz
        sha256: 3e07bb88ce8b9d85db47fa5536210b86a7e83c522093ea7293bba061a967be60
