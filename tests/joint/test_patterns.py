from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.fact_types import read_fact_types
from bootstrap.joint.columns import latest, spread
from bootstrap.joint.evidence import Evidence
from bootstrap.joint.model import QUERY, annotate_blocks
from bootstrap.joint.reading import Reading
from bootstrap.joint.vocabulary import ABSENT, BLANK, Occurrences, Symbols, Template, Vocabulary
from bootstrap.text import annotate


def read(*texts):
    return Reading.of(annotate(texts), read_fact_types())


def patterns_of(text, value, predicate="Pattern"):
    reading = read(text)
    occurrences = Evidence(reading).occurrences(predicate)
    vocabulary = Vocabulary(occurrences.count()["pattern"].unique().to_list())
    owners, indexes = occurrences.match(vocabulary)
    if predicate == "Pattern":
        values = reading.phrases(reading.units.phrase[reading.candidates.unit])["value"]
        indexes = indexes[(values.gather(owners) == value).to_numpy()]
    return set(vocabulary.names.gather(indexes))


@given(st.lists(st.booleans(), max_size=12))
def test_latest(flags):
    expected = [max((j for j in range(i) if flags[j]), default=-1) for i in range(len(flags))]
    assert latest(np.array(flags, bool)).tolist() == expected


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=6))
def test_spread(ranges):
    first, last = np.array(ranges, int).reshape(-1, 2).T
    expected = [(i, j) for i, bounds in enumerate(ranges) for j in range(*bounds)]
    assert list(zip(*spread(first, last), strict=True)) == expected


@given(
    st.lists(st.text('ab:"é𝔸', min_size=1, max_size=3), min_size=4, max_size=4),
    st.lists(st.tuples(st.integers(ABSENT, 4), st.integers(ABSENT, 4)), min_size=1, max_size=20),
)
def test_keys_match_exactly_the_spelt_out_names(words, rows):
    symbols = Symbols()
    symbols.add(words)
    spelt = {
        owner: "t:" + " ".join(symbols.texts[symbol] for symbol in row if symbol != BLANK)
        for owner, row in enumerate(rows)
        if ABSENT not in row
    }
    occurrences = Occurrences(symbols, [Template("t", np.arange(len(rows)), list(np.array(rows).T))])
    assert dict(occurrences.count().rows()) == Counter(spelt.values())
    known = sorted(set(spelt.values()))[::2]
    owners, indexes = occurrences.match(Vocabulary(known))
    assert dict(zip(owners, (known[i] for i in indexes), strict=True)) == {
        owner: name for owner, name in spelt.items() if name in known
    }


@pytest.mark.parametrize(
    ("text", "value", "pattern"),
    [
        ("Alice Marsh was born in Boston.", "Boston", "before:born in"),
        ("Alice Marsh was born in Boston.", "Boston", "tags:after VBD VBN IN <place>"),
        ("Alice Marsh was born in Boston, Massachusetts.", "Massachusetts", "before:born in"),
        ("Alice Marsh married Robert Finch.", "Robert Finch", "VB:marry after"),
        (
            "Alice Marsh is the president of Harvard University.",
            "Harvard University",
            "IN:president of after",
        ),
        ("Alice Marsh's husband, Robert Finch, is here.", "Robert Finch", "POS:husband after"),
    ],
)
def test_the_papers_patterns(text, value, pattern):
    assert pattern in patterns_of(text, value)


def test_biography_patterns():
    found = patterns_of("Alice Marsh was born in Boston.", None, "BioPattern")
    assert {"right:was born", "first-mention:<full> 0", "word:born"} <= found


def test_candidates_grow_in_proportion_to_the_people_named():
    def candidates(count):
        names = (f"John {a}{b}{c}son" for a in "BCDFGHKLMN" for b in "aeiou" for c in "bdgklmnprt")
        reading = read("Her children were " + ", ".join(list(names)[:count]) + ".")
        assert len(reading.text.people.name) > count / 2
        return len(reading.candidates.person)

    assert candidates(400) < 4.5 * candidates(100)


def test_the_joint_network_has_width_two(small, sample):
    graph = small.network.graph(small.tables(small.read(annotate_blocks(sample.head(15)))), QUERY)
    assert nx.approximation.treewidth_min_degree(graph)[0] <= 2
    assert graph.number_of_edges() > 0
