"""The names and pronouns of a batch, with what their surroundings say about each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bootstrap.text.annotations import Column
from bootstrap.text.chunks import NAME, ORGANIZATION, PERSON, PLACE, Found, Slots
from bootstrap.text.contexts import relatives
from bootstrap.text.cues import Mask, after, before
from bootstrap.text.names import parse_name
from bootstrap.text.people import (
    ALIAS,
    COUPLE,
    OTHER,
    PLAIN,
    POSSESSOR,
    RELATIVE,
    SPEAKER,
    SUBJECT,
    Reference,
)
from bootstrap.text.sentences import Sentences
from bootstrap.text.tokenizer import Tokenized

TITLE_EVIDENCE = 0.95  # for a gender; only a pronoun gives 1


class References:
    """The references of a batch in reading order, made into objects one block at a time."""

    def __init__(
        self, texts: Sequence[str], has_given: Mask, tokens: Tokenized, text: Sentences, found: Found
    ) -> None:
        self._texts, self._tokens, self._text, self._found = texts, tokens, text, found
        self._block = np.repeat(np.arange(len(texts)), np.diff(tokens.block_tokens))
        self._standing = np.full(len(text.filled), OTHER, np.int8)
        self._standing[text.in_role("nsubj nsubjpass") | text.cues["subject_pronoun"]] = SUBJECT
        self._standing[text.tagged("PRP$") | before(text.tagged("POS"))] = POSSESSOR
        names, pronouns = self._names(has_given), self._pronouns()
        order = np.concatenate([names["first"], pronouns["first"]]).argsort()
        columns = {field: np.concatenate([names[field], pronouns[field]])[order] for field in names}
        first, last = columns["first"], columns["last"]
        columns["sentence"] = text.sentence[first]
        offsets = (self._block[first].tolist(), tokens.start[first].tolist(), tokens.end[last - 1].tolist())
        spelt = [
            " ".join(texts[block][start:end].split()) for block, start, end in zip(*offsets, strict=True)
        ]
        lists = {field: column.tolist() for field, column in columns.items()}
        lists |= {"text": spelt, "name": list(map(parse_name, spelt))}
        self._lists = [lists[field] for field in Reference.__match_args__]
        self._limits = first.searchsorted(tokens.block_tokens).tolist()

    def of_block(self, block: int) -> list[Reference]:
        span = slice(self._limits[block], self._limits[block + 1])
        return (
            list(map(Reference, *[column[span] for column in self._lists])) if span.start < span.stop else []
        )

    def _names(self, has_given: Mask) -> dict[str, NDArray]:
        text, tokens, found, cues = self._text, self._tokens, self._found, self._text.cues
        first, last = text.slot[found.first], text.slot[found.last - 1] + 1
        introduced = self._introductions(first)
        introduced[relatives(text, first, last, found.kind)] = RELATIVE

        # Another kind of name counts only if it may repeat a person's name, or be an alias.
        block, certain = self._block[found.first], found.kind == PERSON
        opening, closing = (block * len(tokens.words) + text.word[edge] for edge in (first, last - 1))
        known = np.sort(np.concatenate([opening[certain], closing[certain], [-1]]))
        repeats = has_given[block] | (known.take(known.searchsorted(closing), mode="clip") == closing)
        repeats &= ~cues["the work"][first - 1] & ~((found.kind == PLACE) & cues["locative"][first - 1])
        # Without the second test, "born Ulm, 1879" would give an alias.
        alias = (introduced == ALIAS) & ((found.kind != PLACE) | ~cues["born"][first - 1])
        phrase = np.flatnonzero(
            certain | (np.isin(found.kind, (PLACE, ORGANIZATION, NAME)) & (repeats | alias))
        )
        first, last = first[phrase], last[phrase]

        title = first - 1 - (cues["comma"] & after(cues["kin"]))[first - 1]  # "his wife, Mary"
        by_title = cues["male"][title].astype(int) - cues["female"][title]
        by_forename = text.spellings.maleness[text.word[first]] / 100 * np.where(last - first > 1, 1, 0.35)
        position = text.token[first] - tokens.block_tokens[block[phrase]]
        standing = np.minimum(self._standing[text.slot[found.head[phrase]]], self._standing[last - 1])
        standing[position == 0] = SUBJECT
        standing[self._standing[last - 1] == POSSESSOR] = POSSESSOR
        dated = cues["open"] | (cues["comma"] & before(cues["born"]))
        return {
            "first": found.first[phrase],
            "last": found.last[phrase],
            "standing": standing,
            "maleness": np.where(by_title, TITLE_EVIDENCE * by_title, by_forename),
            "phrase": phrase,
            "certain": certain[phrase],
            "introduced": introduced[phrase],
            "opens": position < 4,
            "headword": (position < 4) & dated[last],
        }

    def _introductions(self, first: Slots) -> Column:
        cues = self._text.cues
        known_as = cues["as"] & (after(cues["known"]) | after(cues["known"], 2))
        alias = (cues["alias born"] & ~after(cues["hyphen"])) | known_as | (cues["as"] & after(cues["born"]))
        alias |= cues["colon"] & after(self._text.capital) & after(cues["open semicolon"], 2)  # "(Irish: ..."
        alias |= after(alias) & cues["quote"]
        speaker = cues["am"] & after(cues["first_person"])
        speaker |= after(cues["alias"]) & after(cues["first_person"], 2)  # "my name is"
        return np.select([speaker[first - 1], alias[first - 1]], [SPEAKER, ALIAS], PLAIN).astype(np.int32)

    def _pronouns(self) -> dict[str, NDArray]:
        text, found, cues = self._text, self._found, self._text.cues
        slots = np.flatnonzero(
            cues["pronoun first_person plural"] & text.tagged("PRP PRP$") | cues["pronoun"]
        )
        token = text.token[slots]
        in_phrase = token < np.append(0, found.last)[found.first.searchsorted(token, "right")]
        block_start = self._tokens.block_tokens[self._block[token]]
        # In quotation marks, "I" is whoever is being quoted.
        quotes = text.token[cues["double_quote"]]
        quoted = (quotes.searchsorted(token) - quotes.searchsorted(block_start)) % 2 == 1
        # "They" is taken for a couple in a sentence about children, or just after one about a marriage.
        plural = cues["plural"][slots]
        married = text.sentence_has(cues["married marriage"])
        opening = text.sentence.searchsorted(text.sentence[token])
        couple = (married | text.sentence_has(cues["offspring"]))[slots]
        couple |= married[text.slot[opening - 1]] & (opening > block_start)
        kept = ~in_phrase & np.where(plural, couple, cues["pronoun"][slots] | ~quoted)
        slots, token = slots[kept], token[kept]
        preamble = text.tagged("VBN VBG") | cues["kin"] | before(cues["kin"]) & cues["the"]
        preamble = text.sentence_has(text.opening & preamble)
        return {
            "first": token,
            "last": token + 1,
            "standing": self._standing[slots],
            "maleness": cues["male"][slots].astype(float) - cues["female"][slots],
            "phrase": np.full(len(token), -1),
            "certain": np.ones(len(token), bool),
            "introduced": np.where(plural[kept], COUPLE, PLAIN),
            "opens": (preamble & cues["comma"] | text.opening & text.tagged("IN WRB"))[slots - 1],
            "headword": np.zeros(len(token), bool),
        }
