based_on: gfs/figA2
title: G-FS and its two ablations
datasets: [optdigits, usps_gfs, mbgm, tecator]
inherit_notes: true
notes:
  - These panels are also in Figure A2.
