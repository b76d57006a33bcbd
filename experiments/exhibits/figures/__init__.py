"""The kinds of figure. Each is a module with ``draw``, and ``numbers`` for its CSV file."""

from featsift.experiments.exhibits.figures import curves, density, images, overlap, tsne

KINDS = {kind.__name__.rpartition(".")[2]: kind for kind in (curves, density, images, overlap, tsne)}
