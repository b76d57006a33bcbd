name: gas
label: GAS
task: classification
shape: [13910, 128]
classes: 6
sample: {rows: 6000, balanced: true}
note: Our own draw of samples. The paper gives only their number.
credit: Vergara, Vembu, Ayhan, Ryan, Homer and Huerta 2012
copies:
  - format: arff
    options: {target: Class}
    files:
      - path: openml/1476.arff
        openml_id: 1476
  - format: parquet
    options: {target: Class}
    rows: 6697
    note: This copy lacks batches 7 and 10 of the drifting sensors, and three classes fall short of 1,000 samples.
    files:
      - path: gas-drift-subset.parquet
        sha256: 5364190c9ecde7b276f806582cb67ecdbac55ef84d8fc6e226cec671f1cdf85f
