"""Labelled sentences rewritten in styles that encyclopedia prose seldom shows."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence

from bootstrap.joint.labelled import LabelledBlock, LabelledFact
from bootstrap.text import stem
from bootstrap.text.names import family_name, without_qualifier

Clause = tuple[str, list[LabelledFact]]

CLAUSES_PER_ENTRY = 7
BEFORE_DATE = re.compile(r" on (?=\d|[A-Z][a-z]+ \d)")
SHORT_STATEMENT = re.compile(r"([a-z]+ed|born)( (?:(?! and | where | which | when | but | after )[^,(.])+)")
CONVERSES = dict.fromkeys(["parent", "child"], ("parent", "child"))
PASSIVE_VERBS = ("born", "educated", "appointed", "elected", "named", "promoted", "employed", "drafted")
DENIALS = (
    "never {past}",
    "did not {plain}",
    "had not {past}",
    "would have {past}",
    "refused to {plain}",
    "declined to {plain}",
    "hoped to {plain}",
    "wanted to {plain}",
    "planned to {plain}",
    "almost {past}",
    "denied having {past}",
    "falsely claimed to have {past}",
)
PASSIVE_DENIALS = (
    "was not {past}",
    "was never {past}",
    "has never been {past}",
    "would have been {past}",
    "denied being {past}",
)
APPOSITIONS = (
    "{subject}, the son of {other},",
    "{subject}, daughter of the writer {other},",
    "{subject}, wife of {other},",
    "{subject}, the younger brother of the lawyer {other},",
    "{subject}, a student of {other},",
    "{subject}, who had worked with {other},",
    "{other}'s father, {subject},",
    "{other}'s sister, {subject},",
    "A friend of {other}, {subject},",
)
REST_OF_SENTENCE = r"(?:was |is )?([a-z][^;]*?[a-z0-9]{3})\.(?= [A-Z]|$)"


def telegraphic_entries(blocks: Sequence[LabelledBlock]) -> list[LabelledBlock]:
    """Entries of a biographical dictionary, such as "Tom Reed, born in Leeds; died in 1901"."""
    dice = random.Random(0)
    names = sorted({without_qualifier(block.person) for block in blocks if block.person})
    clauses = [clause for block in blocks for clause in _clauses(block)]
    # A dictionary entry nearly always gives the dates of a life; a paragraph of prose seldom does.
    clauses += 2 * [clause for clause in clauses if any(fact.type.endswith("_date") for fact in clause[1])]
    dice.shuffle(clauses)
    entries = []
    for start in range(0, len(clauses), CLAUSES_PER_ENTRY):
        name = dice.choice(names)
        text, facts = f"{name}, ", []
        for clause, stated in clauses[start : start + CLAUSES_PER_ENTRY]:
            facts += [_moved(fact, len(text), (name,)) for fact in stated]
            # The padding keeps the offsets as they are.
            text += f"{BEFORE_DATE.sub(',   ', clause) if dice.random() < 0.5 else clause}; "
        entries.append(LabelledBlock(text=f"{text[:-2]}.", person=name, facts=tuple(facts)))
    return entries


def statements_and_denials(
    blocks: Sequence[LabelledBlock],
) -> tuple[list[LabelledBlock], list[LabelledBlock]]:
    """Short statements, and negative or hypothetical forms of them, which state nothing."""
    dice, statements, denials = random.Random(0), [], []
    for block in blocks:
        for clause, facts in _clauses(block):
            short = SHORT_STATEMENT.match(clause)
            facts = [fact for fact in facts if short and fact.spans[-1][1] <= short.end()]
            if not short or not facts or not block.person:
                continue
            name = dice.choice([without_qualifier(block.person), family_name(block.person), "He", "She"])
            verb, rest = short.groups()
            passive = verb in PASSIVE_VERBS or short[0].startswith("married to")
            denied = tuple({kind: None for fact in facts for kind in CONVERSES.get(fact.type, (fact.type,))})
            for form in dice.sample(PASSIVE_DENIALS if passive else DENIALS, 2):
                text = f"{name} {form.format(past=verb, plain=stem(verb))}{rest}."
                # In "She never married the actor Tom Reed" he is still an actor, so only these are judged.
                denials.append(LabelledBlock(text=text, person=block.person, facts=(), types=denied))
            opening = f"{name} was " if passive else f"{name} "
            stated = tuple(_moved(fact, len(opening), (block.person,)) for fact in facts)
            statements.append(LabelledBlock(text=f"{opening}{short[0]}.", person=block.person, facts=stated))
    return statements, denials


def appositions(statements: Sequence[LabelledBlock]) -> list[LabelledBlock]:
    """Statements with a second person just before the verb: "Tom Reed, the son of Ian Hall, joined ..."."""
    dice, rewritten = random.Random(0), []
    names = sorted({name for block in statements if " " in (name := without_qualifier(block.person or ""))})
    for block in statements:
        verb = re.search(r" (?=was |[a-z]+ed )", block.text)
        if verb is None:
            continue
        for form in dice.sample(APPOSITIONS, 2):
            subject, other = dice.sample(names, 2)
            opening = form.format(subject=subject, other=other)
            text = opening + block.text[verb.start() :]
            facts = tuple(_moved(fact, len(opening) - verb.start(), (subject,)) for fact in block.facts or ())
            rewritten.append(LabelledBlock(text=text, facts=facts, judged=((len(opening), len(text)),)))
    return rewritten


def _clauses(block: LabelledBlock) -> Iterator[Clause]:
    """The sentences that open with the block's person, without that opening, and their facts."""
    if not block.person:
        return
    opening = rf"(?:^|(?<=\. ))(?:He|She|{re.escape(family_name(block.person))}) "
    for match in re.finditer(opening + REST_OF_SENTENCE, block.text):
        start, end = match.span(1)
        facts = [
            _moved(fact.model_copy(update={"spans": spans}), -start, None)
            for fact in block.facts or ()
            if fact.subject == (block.person,)
            and (spans := tuple(span for span in fact.spans if start <= span[0] and span[1] <= end))
        ]
        yield match[1], facts


def _moved(fact: LabelledFact, by: int, subject: tuple[str, ...] | None) -> LabelledFact:
    return LabelledFact(type=fact.type, spans=tuple((a + by, b + by) for a, b in fact.spans), subject=subject)
