based_on: gfs/figA5
datasets: [optdigits]
notes:
  - The notes of Figure A5 hold here too.
