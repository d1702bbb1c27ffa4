"""What `annotate` returns: flat columns over a whole batch of blocks.

Every column is an int32 array unless its comment says otherwise. Rows are sorted by position, and
token, sentence and person indexes count through the whole batch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from bootstrap.fact_types import PhraseKind

Column = NDArray[np.int32]

# Penn Treebank tags.
TAGS = tuple(
    """XX NN NNS NNP NNPS JJ JJR JJS VB VBD VBG VBN VBP VBZ MD RB RBR RBS RP IN TO CC CD DT PDT EX PRP PRP$
    POS WDT WP WP$ WRB FW UH SYM LS ADD AFX NFP HYPH $ , . : `` '' -LRB- -RRB-""".split()  # noqa: SIM905
)
# How a token depends on its head, in the ClearNLP labels that spaCy's English models use.
ROLES = tuple(
    """dep ROOT nsubj nsubjpass dobj pobj dative attr oprd appos conj cc poss case compound nmod amod nummod
    det prep agent aux auxpass neg advmod npadvmod relcl acl advcl ccomp xcomp pcomp acomp mark prt
    punct""".split()  # noqa: SIM905
)
PHRASE_KINDS: tuple[PhraseKind, ...] = get_args(PhraseKind)
MENTION_FORMS = ("full", "family", "given", "pronoun", "possessive", "first_person")
GENDERS = ("unknown", "male", "female")


class Tokens(NamedTuple):
    start: Column  # code points into the block's text as given
    end: Column
    word: Column  # index in Annotations.words
    tag: Column  # index in TAGS
    role: Column  # index in ROLES
    sentence: Column


class Phrases(NamedTuple):
    """Possible values of facts. They never overlap or cross a sentence's end."""

    block: Column
    first: Column  # token
    last: Column  # token, exclusive
    head: Column  # token
    kind: Column  # index in PHRASE_KINDS
    person: Column  # index in Annotations.people if the phrase names a person, else -1


class People(NamedTuple):
    """A row for each person of each block."""

    block: Column
    name: list[str]  # the fullest form in the block, or exactly the name given with the block
    gender: Column  # index in GENDERS
    given: NDArray[np.bool_]  # whether this is the person given with the block


class Mentions(NamedTuple):
    person: Column  # index in Annotations.people
    first: Column  # token
    last: Column  # token, exclusive
    form: Column  # index in MENTION_FORMS


@dataclass(frozen=True)
class Annotations:
    texts: Sequence[str]
    block_tokens: Column  # block b has the tokens from block_tokens[b] up to block_tokens[b + 1]
    tokens: Tokens
    phrases: Phrases
    people: People
    mentions: Mentions
    # One entry for each distinct spelling in the batch (NFC, straight quotes, one kind of dash).
    words: list[str]
    word_hash: NDArray[np.uint64]  # of the lower-case spelling; the same in every run
    stems: list[str]
    stem_hash: NDArray[np.uint64]
    word_class: Column  # index in WORD_CLASSES
    word_vectors: NDArray[np.float32]  # words x width: the tagger's input
    hidden: NDArray[np.float32] | None = None  # tokens x width: the tagger's last layer, if asked for
