"""What `annotate` returns: flat columns over a whole batch of blocks.

Every column is an int32 array unless its comment says otherwise. Rows are sorted by position, and
token, sentence and person indexes count through the whole batch.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from bootstrap.fact_types import PhraseKind
from mln.files import PathArgument, replacing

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

    def take(self, blocks: Sequence[int] | NDArray[np.integer]) -> Annotations:
        """These blocks as a batch of their own, in the order given, with only the words that they use."""
        blocks = np.asarray(blocks, np.int64)
        tokens, phrases, people, mentions = self.tokens, self.phrases, self.people, self.mentions
        token, _, sizes = _rows(self.block_tokens, blocks)
        every_block = np.arange(len(self.texts) + 1)
        phrase, phrase_block, _ = _rows(phrases.block.searchsorted(every_block), blocks)
        block_people = people.block.searchsorted(every_block)
        person, person_block, people_counts = _rows(block_people, blocks)
        mention, mention_block, _ = _rows(mentions.first.searchsorted(self.block_tokens), blocks)
        block_tokens = np.append(0, sizes.cumsum()).astype(np.int32)
        token_shift = block_tokens[:-1] - self.block_tokens[blocks]
        person_shift = (people_counts.cumsum() - people_counts - block_people[blocks]).astype(np.int32)
        used, word = np.unique(tokens.word[token], return_inverse=True)
        opens = np.diff(tokens.sentence, prepend=-1)[token]
        named = phrases.person[phrase]
        return Annotations(
            texts=[self.texts[block] for block in blocks.tolist()],
            block_tokens=block_tokens,
            tokens=Tokens._make(column[token] for column in tokens)._replace(
                word=word.astype(np.int32), sentence=opens.cumsum(dtype=np.int32) - 1
            ),
            phrases=Phrases(
                block=phrase_block,
                first=phrases.first[phrase] + token_shift[phrase_block],
                last=phrases.last[phrase] + token_shift[phrase_block],
                head=phrases.head[phrase] + token_shift[phrase_block],
                kind=phrases.kind[phrase],
                person=np.where(named >= 0, named + person_shift[phrase_block], named),
            ),
            people=People(
                person_block,
                [people.name[row] for row in person.tolist()],
                people.gender[person],
                people.given[person],
            ),
            mentions=Mentions(
                person=mentions.person[mention] + person_shift[mention_block],
                first=mentions.first[mention] + token_shift[mention_block],
                last=mentions.last[mention] + token_shift[mention_block],
                form=mentions.form[mention],
            ),
            words=[self.words[row] for row in used.tolist()],
            word_hash=self.word_hash[used],
            stems=[self.stems[row] for row in used.tolist()],
            stem_hash=self.stem_hash[used],
            word_class=self.word_class[used],
            word_vectors=self.word_vectors[used],
            hidden=None if self.hidden is None else self.hidden[token],
        )

    def save(self, path: PathArgument) -> None:
        """Write one .npz file, atomically. `hidden` is kept at half precision."""
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for table in _TABLES:
            arrays |= {f"{table}.{name}": column for name, column in getattr(self, table)._asdict().items()}
        strings = [list(self.texts), self.words, self.stems, arrays.pop("people.name")]
        arrays["strings"] = np.frombuffer(json.dumps(strings).encode(), np.uint8)
        if self.hidden is not None:
            arrays["hidden"] = self.hidden.astype(np.float16)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: PathArgument) -> Annotations:
        with np.load(path) as saved:
            arrays = dict(saved)
        texts, words, stems, arrays["people.name"] = json.loads(arrays["strings"].tobytes())
        columns: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
        for table, record in _TABLES.items():
            columns[table] = record._make(arrays[f"{table}.{name}"] for name in record._fields)
        hidden = arrays["hidden"].astype(np.float32) if "hidden" in arrays else None
        return cls(texts=texts, words=words, stems=stems, hidden=hidden, **columns)


_ARRAYS = ("block_tokens", "word_hash", "stem_hash", "word_class", "word_vectors")
_TABLES: dict[str, Any] = {"tokens": Tokens, "phrases": Phrases, "people": People, "mentions": Mentions}


def ranges(first: NDArray[np.integer], last: NDArray[np.integer]) -> NDArray[np.int64]:
    """The ranges from each ``first`` up to its ``last``, one after another."""
    sizes = last - first
    return np.arange(sizes.sum()) + (last - sizes.cumsum()).repeat(sizes)


def _rows(
    offsets: NDArray[np.integer], blocks: NDArray[np.int64]
) -> tuple[NDArray[np.int64], Column, Column]:
    """A table's rows for ``blocks``, the position in ``blocks`` of each row, and each block's row count."""
    first, last = offsets[blocks], offsets[blocks + 1]
    sizes = (last - first).astype(np.int32)
    return ranges(first, last), np.arange(len(blocks), dtype=np.int32).repeat(sizes), sizes
