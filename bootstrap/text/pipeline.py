"""Raw texts to annotations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bootstrap.text.annotations import Annotations, Phrases, Tokens
from bootstrap.text.chunks import PERSON
from bootstrap.text.lexicon import describe, load_lexicon
from bootstrap.text.mentions import find_people, locate_given
from bootstrap.text.phrases import find_phrases
from bootstrap.text.sentences import Sentences
from bootstrap.text.tagger import tag
from bootstrap.text.tokenizer import hash_words, tokenize

# Clusters of words that are used alike, each named after a typical member.
WORD_CLASSES = load_lexicon().class_names


def annotate(
    texts: Sequence[str], persons: Sequence[str | None] | None = None, *, hidden: bool = False
) -> Annotations:
    """Find the tokens, sentences, phrases and people of a batch of blocks.

    ``persons`` may name, for each block, the person whom it is about. ``hidden`` keeps the tagger's last
    layer. A block's result does not depend on the rest of its batch, and time is linear in the text.

    >>> found = annotate(["Ada Okafor was born in Enugu. She is a chemist."])
    >>> found.people.name, found.mentions.first.tolist()
    (['Ada Okafor'], [0, 7])
    """
    if persons is None:
        persons = [None] * len(texts)
    if len(persons) != len(texts):
        raise ValueError(f"{len(texts)} texts but {len(persons)} persons; give a name or None for each text")
    tokens = tokenize(texts)
    spellings = describe(tokens.words)
    tagged = tag(tokens, spellings, hidden)
    sentences = Sentences(tokens, spellings, tagged)
    found = find_phrases(sentences, tagged, *locate_given(tokens, spellings.lower, persons))
    people, mentions, person = find_people(texts, persons, tokens, sentences, found)
    block = (tokens.block_tokens.searchsorted(found.first, "right") - 1).astype(np.int32)
    kind = np.where(person >= 0, np.int32(PERSON), found.kind)
    stems = list(map(load_lexicon().lemmas.get, spellings.lower, spellings.lower))
    return Annotations(
        texts=texts,
        block_tokens=tokens.block_tokens,
        tokens=Tokens(tokens.start, tokens.end, tokens.word, tagged.tag, tagged.role, sentences.sentence),
        phrases=Phrases(block, found.first, found.last, found.head, kind, person),
        people=people,
        mentions=mentions,
        words=tokens.words,
        word_hash=spellings.lower_hash,
        stems=stems,
        stem_hash=hash_words(stems),
        word_class=spellings.word_class,
        word_vectors=tagged.word_vectors,
        hidden=tagged.hidden,
    )
