import numpy as np
import pytest

from featsift.sparse.connections import Connections
from featsift.sparse.rules import draw_wirings


def positions(layer):
    return layer.source.astype(np.int64) * layer.n_outputs + layer.target


@pytest.mark.parametrize(("widths", "connections"), [((4862, 2), 100_620), ((1024, 20), 70_440)])
def test_connection_counts_are_the_papers(widths, connections):
    wirings = draw_wirings(np.random.default_rng(0), [widths[0], 1000, 1000, 1000, widths[1]], 10)
    assert sum(len(wiring.positions) for wiring in wirings) == connections


@pytest.mark.parametrize("seed", range(30))
def test_rewiring_keeps_the_strongest_connections_and_both_indexes(seed):
    rng = np.random.default_rng(seed)
    layer = Connections(draw_wirings(rng, rng.integers(2, 30, size=2).tolist(), rng.uniform(0.5, 6))[0])
    size, count = len(layer), int(rng.integers(1, len(layer)))
    layer.state[:] = rng.integers(1, 5, layer.state.shape) * rng.choice([-1, 1], size)  # many ties
    kept = np.sort(np.argsort(np.abs(layer.state[0]), kind="stable")[count:])
    expected = positions(layer)[kept], layer.state[:, kept]

    born = layer.rewire(rng, count, regrow=True)

    assert len(layer) == size and len(born) == count
    assert (np.diff(positions(layer)) > 0).all() and layer.source.max() < layer.n_inputs
    np.testing.assert_array_equal(np.delete(positions(layer), born), expected[0])
    np.testing.assert_array_equal(np.delete(layer.state, born, axis=1), expected[1])
    assert not layer.state[:, born].any()
    np.testing.assert_array_equal(np.repeat(range(layer.n_inputs), np.diff(layer.leaving)), layer.source)
    starts, connections, sources = layer.by_target
    np.testing.assert_array_equal(
        np.repeat(range(layer.n_outputs), np.diff(starts)), layer.target[connections]
    )
    np.testing.assert_array_equal(sources, layer.source[connections])


def test_regrowth_is_uniform_over_the_free_positions():
    wiring = draw_wirings(np.random.default_rng(0), [4, 5], 1)[0]
    rng, grown = np.random.default_rng(1), np.zeros(20)
    for _ in range(2000):
        layer = Connections(wiring)
        born = layer.rewire(rng, 3, regrow=True)
        grown[positions(layer)[born]] += 1
    assert np.count_nonzero(grown) == 14
    np.testing.assert_allclose(grown[grown > 0], 2000 * 3 / 14, rtol=0.15)
