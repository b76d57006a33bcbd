based_on: gradenfs/fig5
title: GradEnFS (batch) by the weight β of earlier networks, without the biological datasets
datasets: [basehock, pcmac, madelon, isolet, coil20, usps, mnist]
