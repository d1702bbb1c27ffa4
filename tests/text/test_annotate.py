import dataclasses
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bootstrap.text import TAGS, Annotations, annotate, stem
from bootstrap.text.lexicon import describe
from bootstrap.text.tagger import DILATIONS, HEADS, load_weights, tag
from bootstrap.text.tokenizer import tokenize

WORDS = """Ann Reed Tom van Jr. he her They I was born married son of the in and University May 25 1803 BC
c. , . ( ) " - – 's film U.S. é é\u0301 \u00ad \ud800 İ 名 1/2/1990
known as Dr. III & ; : $"""
PIECES = st.sampled_from(WORDS.split()).flatmap(lambda word: st.sampled_from([word, f" {word}", f" {word}"]))
TEXTS = st.lists(PIECES, max_size=40).map("".join) | st.text(max_size=30)
BLOCKS = st.lists(
    st.tuples(TEXTS, st.none() | st.sampled_from(["Ann Reed", "May", "(", " ", "the"])), max_size=5
)
STORY = 'Zoé O\'Hara (1891-1971) was a "famous" painter. She married Tom Reed in Ulm on 25 May 1920. '


def contents(found):
    """Everything in the annotations, apart from the order of the vocabulary."""
    word = found.tokens.word
    columns = [found.block_tokens, *found.tokens._replace(word=word * 0), *found.phrases, *found.people]
    by_word = [
        found.words,
        found.stems,
        found.word_hash,
        found.stem_hash,
        found.word_class,
        found.word_vectors,
    ]
    columns += [*found.mentions, *(np.asarray(column, object)[word] for column in by_word)]
    return [found.texts, *(np.asarray(column).tolist() for column in columns)]


@settings(max_examples=150)
@given(BLOCKS)
def test_a_block_does_not_depend_on_its_batch(blocks):
    together = annotate([text for text, _ in blocks], [person for _, person in blocks])
    for block, (text, person) in enumerate(blocks):
        assert contents(together.take([block])) == contents(annotate([text], [person]))


@settings(max_examples=150)
@given(TEXTS)
def test_spans_are_ordered_and_stay_in_their_sentence(text):
    found = annotate([text])
    tokens, phrases = found.tokens, found.phrases
    for first, last in ((tokens.start, tokens.end), (phrases.first, phrases.last), found.mentions[1:3]):
        assert (first < last).all() and (last[:-1] <= first[1:]).all()
    assert ((phrases.first <= phrases.head) & (phrases.head < phrases.last)).all()
    assert (tokens.sentence[phrases.first] == tokens.sentence[phrases.last - 1]).all()
    kept = "".join(text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True))
    assert [c for c in kept if c.isalpha()] == [c for c in text if c.isalpha()]


def test_the_compiled_network_is_the_plain_one():
    texts = [STORY * 40, "Short.", "", STORY * 3]
    tokens, weights = tokenize(texts), load_weights()
    tagged = tag(tokens, describe(tokens.words), hidden=True)
    for first, last in zip(tokens.block_tokens, tokens.block_tokens[1:], strict=False):
        state = tagged.word_vectors[tokens.word[first:last]] + weights.gaps[tokens.gap[first:last]]
        for d, matrix, bias in zip(DILATIONS, weights.layers, weights.layer_bias, strict=True):
            padded = np.pad(state, ((d, d), (0, 0)))
            state = state + np.maximum(
                np.hstack([padded[: -2 * d], state, padded[2 * d :]]) @ matrix + bias, 0
            )
        np.testing.assert_allclose(tagged.hidden[first:last], state, atol=1e-3)
        scores = state @ weights.heads.T + weights.head_bias
        assert tagged.tag[first:last].tolist() == scores[:, : HEADS["tag"]].argmax(1).tolist()


@pytest.mark.parametrize(
    "typed",
    [
        unicodedata.normalize("NFD", STORY),
        STORY.replace("'", "’").replace('"famous"', "“famous”"),
        STORY.replace(" ", "\u00a0"),
        STORY.replace(" was ", "\r\nwas  "),
        "\ufeff" + STORY.replace("painter", "pain\u00adter"),
        STORY.replace("-", "–"),
    ],
)
def test_typography_changes_nothing(typed):
    clean, found = annotate([STORY]), annotate([typed])
    assert found.words == clean.words
    for ours, theirs in zip(
        (*found.phrases, *found.mentions), (*clean.phrases, *clean.mentions), strict=True
    ):
        assert ours.tolist() == theirs.tolist()


def test_tags_and_stems():
    found = annotate(["She married two painters."])
    assert [TAGS[index] for index in found.tokens.tag] == ["PRP", "VBD", "CD", "NNS", "."]
    assert found.stems == [stem(word) for word in found.words] == ["she", "marry", "two", "painter", "."]


def test_saving_and_taking(tmp_path):
    texts = [STORY, "", "He met Ann Reed.\ud800"]
    found = annotate(texts, hidden=True)
    found.save(tmp_path / "batch.npz")
    loaded = Annotations.load(tmp_path / "batch.npz")
    assert contents(loaded) == contents(found)
    np.testing.assert_allclose(loaded.hidden, found.hidden, rtol=1e-3, atol=1e-3)
    assert contents(found.take([2, 0])) == contents(annotate([texts[2], texts[0]]))
    assert contents(dataclasses.replace(found, hidden=None).take([])) == contents(annotate([]))


def test_persons_must_match_texts():
    with pytest.raises(ValueError, match="2 texts but 1 persons"):
        annotate(["a", "b"], ["Ann"])


def test_annotating_imports_neither_torch_nor_nltk():
    code = "import sys, bootstrap.text as t; t.annotate(['Ann ran.'])"
    code += "; print({'torch', 'nltk'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
