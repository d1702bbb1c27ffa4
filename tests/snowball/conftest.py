"""Invented people, whose lives are told in a few set sentences."""

import itertools
import json
import random
from types import SimpleNamespace

import polars as pl
import pytest

from bootstrap.corpus import BLOCK_SCHEMA
from bootstrap.joint.model import JointModel

FORENAMES = ["Anna", "Clara", "Helen", "Laura", "Martha", "Nora", "Ruth", "Sarah", "Alice", "Emily"]
FAMILY_NAMES = [
    "Whitlock",
    "Hartley",
    "Osborne",
    "Pemberton",
    "Radcliffe",
    "Sutherland",
    "Thornton",
    "Winslow",
]
TOWNS = [
    "Boston",
    "Chicago",
    "Denver",
    "Dublin",
    "Glasgow",
    "Lisbon",
    "Madrid",
    "Oslo",
    "Paris",
    "Toronto",
    "Vienna",
    "Warsaw",
]
PRIZES = [f"{name} Prize" for name in ("Halden", "Corvin", "Marlowe", "Ashby", "Lindqvist")]


@pytest.fixture(scope="session")
def untrained():
    return JointModel.untrained()


@pytest.fixture(scope="session")
def people():
    draw = random.Random(0)
    names = [" ".join(name) for name in itertools.product(FORENAMES, FAMILY_NAMES)]
    draw.shuffle(names)
    return [
        SimpleNamespace(
            name=name,
            town=towns[0],
            visited=towns[1],
            year=draw.randrange(1850, 1950),
            prize=draw.choice(PRIZES),
        )
        for name in names
        for towns in [draw.sample(TOWNS, 2)]
    ]


@pytest.fixture(scope="session")
def as_corpus():
    def frames(texts, sources=None):
        rows = [
            {"id": f"b{index}", "text": text, "source": sources and sources[index]}
            for index, text in enumerate(texts)
        ]
        return [pl.DataFrame(rows, BLOCK_SCHEMA)]

    return frames


@pytest.fixture
def write_lines(tmp_path):
    def write(name, records):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write
