"""The symbols that stand for units in patterns."""

from __future__ import annotations

import numpy as np

from bootstrap.joint.columns import Indexes, among
from bootstrap.joint.reading import Reading
from bootstrap.joint.vocabulary import BLANK, Symbols
from bootstrap.text import WORD_CLASSES, stem
from bootstrap.text.annotations import MENTION_FORMS, PHRASE_KINDS, ROLES, TAGS


class Spelling:
    """Symbols for each unit, at several levels of generality, and for its neighbours."""

    def __init__(self, reading: Reading) -> None:
        text, units = reading.text, reading.units
        self.units = units
        self.symbols = symbols = Symbols()
        self.edge = symbols.add(["<edge>"])[0]
        self.stem_of_word = symbols.add(text.stems)
        head = text.tokens.word[units.head]
        self.head_stem = self.stem_of_word[head]
        self.head_class = symbols.add(WORD_CLASSES)[text.word_class[head]]
        self.kind = symbols.add(f"<{kind}>" for kind in (*PHRASE_KINDS, "word"))[units.kind]
        self.role = symbols.add(ROLES)[units.role]
        self.form = symbols.add(f"<{form}>" for form in (*MENTION_FORMS, "unmentioned"))[units.form]

        self.is_verb = among(units.tag, TAGS, "VB VBD VBG VBN VBP VBZ")
        is_word = units.of_kind("word noun") & ~units.is_pronoun
        placeholder = np.where(units.is_pronoun, self.form, self.kind)
        # Names and numbers are replaced by their kind, so that patterns carry over to other people.
        self.word = np.where(is_word, symbols.add(map(str.lower, text.words))[head], placeholder)
        self.stem = np.where(is_word, self.head_stem, placeholder)
        self.word_class = np.where(units.of_kind("noun") | self.is_verb, self.head_class, self.word)
        self.tag = np.where(units.kind < 0, symbols.add(TAGS)[units.tag], self.kind)

        # A keyword of several types, such as "born", is named by the first of them.
        type_of_stem: dict[str, int] = {}
        for symbol, fact_type in zip(
            symbols.add(f"[{name}]" for name in reading.fact_types), reading.fact_types.values(), strict=True
        ):
            for keyword in fact_type.keywords:
                type_of_stem.setdefault(stem(keyword), symbol)
        cue_of_word = np.array([type_of_stem.get(word, BLANK) for word in text.stems], np.int32)
        self.head_cue = cue_of_word[head]
        self.is_cue = is_word & (self.head_cue != BLANK)
        self.cue = np.where(self.is_cue, self.head_cue, self.word)

    def at(self, symbols: Indexes, position: Indexes, seen_from: Indexes) -> Indexes:
        """The symbols at ``position``, or <edge> outside the sentence of the unit ``seen_from``."""
        first, last = self.units.sentence_first[seen_from], self.units.sentence_last[seen_from]
        return np.where(
            (first <= position) & (position < last), symbols.take(position, mode="clip"), self.edge
        )

    def window(self, symbols: Indexes, centre: Indexes, *offsets: int) -> list[Indexes]:
        return [self.at(symbols, centre + offset, centre) for offset in offsets]
