import numpy as np
import pytest

from featsift import GradEnFS
from featsift.baselines import Fisher
from featsift.datasets import DatasetConfig, load
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.views import View
from featsift.experiments.errors import UsageError
from featsift.experiments.specs import diagnostics
from featsift.experiments.specs.catalog import Catalog


def subject(name="digits", selector=None, columns=(3, 12), **settings):
    dataset = load(Catalog().load("dataset", name, DatasetConfig))
    view, scores = View(Protocol("test", **settings), dataset, 0), np.arange(dataset.X.shape[1], dtype=float)
    return diagnostics.Subject(view, selector or Fisher(), np.array(columns), scores, dict)


def test_images_are_filled_row_by_row():
    assert np.argwhere(diagnostics.selected(subject())["images"][0]).tolist() == [[0, 3], [1, 4]]
    assert diagnostics.importance(subject())["images"][0][7][7] == 255
    with pytest.raises(UsageError, match="30 features do not make a square"):
        diagnostics.selected(subject("breast_cancer"))


def test_sizes_add_up():
    found = diagnostics.sizes(subject(labelled=30))
    assert found["training_rows"] + found["validation_rows"] + found["test_rows"] == found["rows"] == 1797
    assert (found["labelled_rows"], found["classes"]) == (30, 10)


def test_telling_columns_cluster_better_than_blank_ones():
    telling, blank = (
        diagnostics.tsne(subject(columns=each), False, 200) for each in (range(64), [1, 8, 16, 24])
    )
    assert telling["nmi"] > 0.7 > 0.3 > blank["nmi"] and np.shape(telling["points"]) == (2, 200)
    with pytest.raises(UsageError, match="does not reconstruct"):
        diagnostics.tsne(subject())


def test_the_validation_loss_falls_from_chance():
    losses = diagnostics.validation_loss(subject(selector=GradEnFS(hidden=[64], epochs=20, random_state=0)))
    first, *_, last = losses["validation_loss"]
    assert len(losses["validation_loss"]) == 20 and last < 0.4 * first < np.log(10)


def test_a_pretraining_and_a_score_can_keep_to_some_classes():
    view = subject(pretraining_classes=[0, 1], scored_classes=[9], shared_pretraining_seed=0).view
    np.testing.assert_array_equal(view.pretraining_input(), view.dataset.X[view.dataset.y < 2])
    assert set(view.dataset.y[view.split.test]) == {9} and len(set(view.dataset.y[view.split.train])) == 10
