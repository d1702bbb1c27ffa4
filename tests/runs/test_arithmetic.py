"""The networks' arithmetic, which must round alike in any batch."""

import numpy as np
import pytest

from bootstrap.joint.recurrent import Affine, Lstm


def random(*shape):
    return np.random.default_rng(shape).normal(0, 0.3, shape).astype(np.float32)


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(1, 1, 1), (5, 3, 64), (6, 129, 15), (43, 70, 130)])
def test_a_product_is_right_and_each_row_stands_alone(rows, inputs, outputs):
    left, stored = random(rows, inputs), random(inputs + 1, outputs)
    layer = Affine.of(stored)
    np.testing.assert_allclose(layer(left), left @ stored[:-1] + stored[-1], atol=1e-5)
    assert np.array_equal(layer(left), np.vstack([layer(row[None]) for row in left]))


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("hidden", [8, 100])
def test_the_lstm_against_its_definition(hidden, direction):
    bounds = np.array([0, 7, 11, 15, 16])
    inputs, stored = random(16, 5), random(5 + hidden + 1, 4 * hidden)
    expected = np.empty((16, hidden))
    for run in np.split(np.arange(16), bounds[1:-1]):
        state = cell = np.zeros(hidden)
        for step in run[::direction]:
            admit, forget, fresh, emit = np.split(np.hstack([inputs[step], state, 1]) @ stored, 4)
            cell = cell / (1 + np.exp(-forget)) + np.tanh(fresh) / (1 + np.exp(-admit))
            expected[step] = state = np.tanh(cell) / (1 + np.exp(-emit))
    wanted = np.array([0, 3, 6, 12, 15])
    states = Lstm.of(stored, direction)(inputs, bounds, wanted)
    np.testing.assert_allclose(states, expected[wanted], atol=1e-3)
