"""The two engines against each other, and against a plain loop over directed edges."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from featsift.graph.bipartite import Graph
from featsift.graph.fast_engine import FastEngine
from featsift.graph.geometric_engine import GeometricEngine
from featsift.graph.network import Network
from featsift.graph.pretraining import Pretraining

each_engine = pytest.mark.parametrize("kind", [FastEngine, GeometricEngine])


def graph(n_samples=5, n_features=3):
    """Sample 1 has no edge."""
    rng = np.random.default_rng(0)
    cells, visible = (
        rng.random((n_samples, n_features), dtype=np.float32),
        rng.random((n_samples, n_features)) < 0.7,
    )
    visible[1] = False
    return Graph(cells, visible, cells, np.arange(n_features))


def by_loops(network, graph):
    """The last node states, and the edge states after the first layer."""
    n_samples, n_features = graph.cells.shape
    h = [*torch.tensor(graph.cells), *torch.eye(n_features)]
    e = {}
    for i, j in zip(*np.nonzero(graph.visible), strict=True):
        e[i, n_samples + j] = e[n_samples + j, i] = torch.tensor([graph.cells[i, j]])
    degree, history = [sum(t == node for _, t in e) for node in range(len(h))], []
    for layer in network.layers:
        renewed = []
        for t in range(len(h)):
            total, sources = torch.zeros(64), [s for s, target in e if target == t]
            for s in sources:
                if network.convolves:
                    parts = [layer.theta @ h[t], layer.theta @ h[s], e[s, t]]
                    total += layer.message(torch.cat(parts)) / (degree[s] * degree[t]) ** 0.5
                else:
                    total += layer.message(torch.cat([h[s], e[s, t]])).relu() / len(sources)
            if network.convolves:
                renewed.append(layer.bias + total)
            else:
                u = layer.update(torch.cat([total, h[t]])).relu()
                renewed.append(u / u.norm())
        h = renewed
        if layer.edge:
            e = {(s, t): layer.edge(torch.cat([h[s], h[t], old])).relu() for (s, t), old in e.items()}
            history.append(e)
    return torch.stack(h), history[0]


@each_engine
@pytest.mark.parametrize("encoder", ["g2sat", "egcn"])
@torch.no_grad()
def test_encoder_equals_a_loop_over_directed_edges(kind, encoder):
    network = Network(3, encoder, 3, seed=0)
    expected, edges = by_loops(network, graph())
    torch.testing.assert_close(kind(network).encode(graph()), expected, atol=1e-6, rtol=1e-4)
    assert not any(torch.allclose(state, edges[t, s]) for (s, t), state in edges.items())


def test_parameter_count_is_the_authors_less_the_unread_edge_update():
    count = sum(each.numel() for each in Network(30, "g2sat", 3, seed=0).parameters())
    assert count == 128 * 30 + 86_977 - 12_352


@pytest.mark.parametrize("encoder", ["g2sat", "egcn", "igrm"])
@pytest.mark.parametrize("depth", [1, 2, 3, 5])
def test_engines_agree_in_loss_and_in_every_gradient(encoder, depth, monkeypatch):
    monkeypatch.setattr("featsift.graph.tape._EDGES_PER_THREAD", 200)
    X, found = graph(60, 30).cells, []
    # Several tiles, the last one short.
    batch, scored = plan(batch_rows=37, batch_columns=23)._draw(X, X > 0.3, np.random.default_rng(0), 0.3)
    for kind in (FastEngine, GeometricEngine):
        network = Network(30, encoder, depth, seed=1)
        network.start_near_identity(torch.tensor(X.mean(axis=0)))
        network.aspect.fill_(3)
        loss = kind(network).set_gradients(batch, scored)
        found.append([torch.tensor(loss), *(each.grad for each in network.parameters())])
    for fast, plain in zip(*found, strict=True):
        assert plain.abs().max() > 0
        torch.testing.assert_close(fast, plain, rtol=0, atol=2e-4 * plain.abs().max().item())


@pytest.mark.parametrize("encoder", ["g2sat", "egcn"])
@torch.no_grad()
def test_the_pass_by_blocks_equals_the_pass_over_the_whole_graph(encoder, monkeypatch):
    monkeypatch.setattr("featsift.graph.fast_engine._BLOCK_CELLS", 1)
    monkeypatch.setattr("featsift.graph.geometric_engine._BLOCK_CELLS", 7 * 16)
    network, X = Network(7, encoder, 4, seed=0), graph(50, 7).cells
    network.aspect.fill_(2)
    expected = GeometricEngine(network).encode(Graph.whole(X))
    for engine in (GeometricEngine(network), FastEngine(network)):
        torch.testing.assert_close(engine.encode_table(X), expected, atol=1e-5, rtol=1e-4)


@each_engine
@torch.no_grad()
def test_egcn_gives_a_lone_node_its_bias_and_is_affine(kind):
    network, first = Network(3, "egcn", 1, seed=0), graph()
    network.layers[0].bias += 0.5
    assert (kind(network).encode(first)[1] == 0.5).all()
    low, middle, high = (
        kind(network).encode(Graph(first.cells * size, first.visible, first.cells * size, first.features))
        for size in (1, 2, 3)
    )
    torch.testing.assert_close(middle, (low + high) / 2)


@torch.no_grad()
def test_egcn_reads_a_long_table_at_the_scale_of_its_mini_batches():
    engine, samples = FastEngine(Network(3, "egcn", 3, seed=0)), graph().cells
    engine.network.aspect.fill_(5 / 3)
    whole = engine.encode(Graph.whole(np.tile(samples, (4, 1))))
    torch.testing.assert_close(engine.encode(Graph.whole(samples)), whole[15:])


def plan(**changes):
    usual = {"pretrain_steps": 20, "batch_rows": 8, "batch_columns": 4, "pretrain_rate": 0.005}
    usual |= {"schedule": "one_cycle", "mask_rate": 0.3}
    return Pretraining(**(usual | {"leak": True, "validate_every": 5} | changes))


@pytest.mark.parametrize("leak", [True, False])
@torch.no_grad()
def test_a_dropped_cell_reaches_its_prediction_only_through_the_leak(leak):
    engine, first = FastEngine(Network(3, "g2sat", 3, seed=0)), graph()
    changed = np.where(first.visible, first.cells, first.cells + 1)
    drawn = (
        plan(leak=leak)._draw(X, first.visible, np.random.default_rng(0), 0) for X in (first.cells, changed)
    )
    states = [engine.encode(batch) for batch, _ in drawn]
    assert torch.equal(*states) != leak


def test_held_out_cells_are_never_edges_and_each_step_drops_fresh_ones():
    rng = np.random.default_rng(0)
    X, trained = rng.random((100, 50), dtype=np.float32), rng.random((100, 50)) > 0.3
    (first, scored), (second, _) = (
        plan(batch_rows=None, batch_columns=None)._draw(X, trained, rng, 0.3) for _ in range(2)
    )
    assert (scored == trained).all() and not first.visible[~trained].any()
    assert first.visible.mean() == pytest.approx(0.49, abs=0.02)
    assert (first.visible & second.visible).mean() == pytest.approx(0.343, abs=0.02)


@pytest.mark.parametrize("encoder", ["g2sat", "egcn", "igrm"])
def test_engines_train_alike(encoder):
    # A cell follows from its sample and its feature, so the error on held-out cells must fall.
    X = (0.2 * np.random.default_rng(100).random((200, 1)) + np.linspace(0, 0.8, 6)).astype(np.float32)
    training = plan(pretrain_steps=60, batch_rows=20)
    fast, plain = (
        training.run(kind(Network(6, encoder, 3, seed=0)), X, np.random.default_rng(0))
        for kind in (FastEngine, GeometricEngine)
    )
    assert fast[-1] < 0.9 * fast[0]
    np.testing.assert_allclose(fast, plain, rtol=1e-2)


def test_the_best_weights_are_kept():
    X, settings = graph(12, 6).cells, {"schedule": "constant", "pretrain_rate": 0.05, "validate_every": 1}
    long, short = (Network(6, "g2sat", 2, seed=0) for _ in range(2))
    best = plan(pretrain_steps=30, **settings).run(FastEngine(long), X, np.random.default_rng(0)).argmin()
    assert best < 29
    plan(pretrain_steps=best + 1, **settings).run(FastEngine(short), X, np.random.default_rng(0))
    torch.testing.assert_close(long.state_dict(), short.state_dict())


def test_igrm_draws_its_graph_and_learns_to_every_hundredth_step():
    network, seen = Network(3, "igrm", 1, seed=0), []
    friends = network.friends
    friends.register_forward_hook(
        lambda *_: (
            seen.append((friends.weights, friends.drawing[0].clone())) if torch.is_grad_enabled() else None
        )
    )
    plan(pretrain_steps=103, batch_rows=20).run(
        FastEngine(network), graph(20).cells, np.random.default_rng(0)
    )
    graphs, weights = (
        [step for step in range(1, 103) if not torch.equal(each[step], each[step - 1])]
        for each in zip(*seen, strict=True)
    )
    assert (graphs, weights) == ([100], [1, 101])


@torch.no_grad()
def test_a_sample_hears_the_mean_of_its_earlier_friends():
    friends, states = Network(3, "igrm", 1, seed=0).friends, torch.rand(9, 64, generator=torch.Generator())
    found, weights = friends(states, True), friends.weights
    assert weights.any() and not weights.tril().any() and weights.max() <= 1
    for j in range(9):
        heard = [friends.message(weights[i, j] * states[i]) for i in range(j) if weights[i, j]]
        mean = torch.stack(heard).mean(dim=0) if heard else torch.zeros(64)
        expected = functional.normalize(friends.update(torch.cat([mean, states[j]])).relu(), dim=0)
        torch.testing.assert_close(found[j], expected)
    assert (friends._first_graph(9) > 0).sum() == 9 + 2 * 9
