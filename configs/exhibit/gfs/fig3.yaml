based_on: gfs/figA5
title: t-SNE of the best quarter of the features on one dataset, raw and reconstructed
datasets: [optdigits]
inherit_notes: true
