import numpy as np
import pytest
import torch

from bootstrap.fact_types import FactType, read_fact_types
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.model import annotate_blocks
from bootstrap.joint.reading import Reading
from bootstrap.joint.scorer_inputs import find_runs, unit_features, unit_words
from experiments.shipped.scorer_network import Network, Recipe


@pytest.mark.parametrize("layers", [1, 2])
def test_numpy_agrees_with_torch(sample, layers):
    reading = Reading.of(annotate_blocks(sample.head(8)), read_fact_types())
    words = sorted({word.lower() for word in reading.text.words})[::2]
    torch.manual_seed(0)
    recipe = Recipe(width=8, hidden=6, layers=layers, dropout=0, word_dropout=0)
    network = Network(torch.randn(len(words), 5).numpy(), len(kinds_of(reading.fact_types)), recipe)
    runs = find_runs(reading)
    units = unit_words(reading, {word: index for index, word in enumerate(words, 1)})[runs.unit]
    features = np.hstack([unit_features(reading)[runs.unit], runs.features])
    expected = [
        network(
            *(torch.from_numpy(table[first:last, None]).long() for table in (units, features)),
            torch.tensor([last - first]),
            torch.ones(last - first, 1, dtype=torch.bool),
        )
        for first, last in zip(runs.bounds, runs.bounds[1:], strict=False)
    ]
    actual = network.export(words, kinds_of(reading.fact_types)).logits(reading)
    np.testing.assert_allclose(actual, torch.cat(expected).detach()[runs.step_of_candidate], atol=2e-3)
    assert (runs.unit[runs.step_of_candidate] == reading.candidates.unit).all()


def test_a_type_unknown_to_the_network_is_never_pruned(shipped, sample):
    reading = Reading.of(annotate_blocks(sample), {**shipped.fact_types, "award": FactType(values=["name"])})
    before, after = reading.candidates, shipped.scorer.apply(reading, 0.1).candidates
    assert len(after.person) < len(before.person)
    assert after.allowed[:, -1].sum() == before.allowed[:, -1].sum() > 0
    assert not after.score[:, -1].any()
