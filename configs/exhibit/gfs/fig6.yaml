based_on: gfs/figA2
datasets: [optdigits, usps_gfs, mbgm, tecator]
notes:
  - These are four panels of Figure A2, whose notes hold here too.
