import itertools

import pytest

from bootstrap.joint.labelled import LabelledBlock, LabelledFact, labelled_examples
from bootstrap.joint.model import JointModel
from bootstrap.joint.storage import load_model
from bootstrap.joint.training import train

NAMES = ["Alice Marsh", "Robert Finch", "Clara Holt", "David Kerr", "Emma Lowell", "Frank Nolan"]
TOWNS = ["Boston", "Leeds", "Vienna", "Toronto"]


@pytest.fixture(scope="session")
def lessons():
    """Biographies that give a birthplace, and notices of a visit that give nothing."""
    blocks = []
    for name, (home, other) in zip(itertools.cycle(NAMES), itertools.permutations(TOWNS, 2)):
        text = f"{name} was born in {home} and moved to {other}."
        start = text.index(home)
        fact = LabelledFact(type="birth_place", spans=[(start, start + len(home))])
        blocks.append(LabelledBlock(text=text, person=name, bio=True, facts=[fact]))
        blocks.append(LabelledBlock(text=f"Crowds in {home} await {name}.", person=name, bio=False, facts=[]))
    return blocks


@pytest.fixture(scope="session")
def learn(lessons):
    def fit(model, blocks=lessons):
        return train(model, list(labelled_examples(model, blocks)))

    return fit


@pytest.fixture(scope="session")
def small(learn):
    return learn(JointModel.untrained())


@pytest.fixture(scope="session")
def shipped():
    return load_model()


@pytest.fixture(scope="session")
def sample():
    from bootstrap.corpus import read_blocks
    from bootstrap.joint.storage import SHIPPED_MODEL

    return next(read_blocks([SHIPPED_MODEL.parent / "demo" / "corpus.jsonl"]))
