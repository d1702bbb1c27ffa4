"""Who is in a block: its names are grouped into people, and each pronoun goes to the likeliest of them.

One pass in reading order, in time linear in the number of names and pronouns. Pronouns are resolved by
salience (Lappin and Leass, 1994): a mention adds to its person's salience by grammatical role, and
salience decays with each sentence.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from bootstrap.text.annotations import MENTION_FORMS
from bootstrap.text.names import Name, compatible

FULL, FAMILY, GIVEN, PRONOUN, POSSESSIVE, FIRST_PERSON = range(len(MENTION_FORMS))
# How a mention stands in its sentence.
SUBJECT, POSSESSOR, OTHER = range(3)
# What the words before a name say of it; COUPLE is "they" said of a married pair.
PLAIN, RELATIVE, ALIAS, SPEAKER, COUPLE = range(5)

SALIENCE = (1.0, 0.5, 0.25)  # by SUBJECT, POSSESSOR and OTHER
DECAY = 0.6
GIVEN_BONUS = 0.7
TOPIC_BONUS = 0.2  # for the block's first subject
SUBJECT_BONUS = 1.0  # for the latest subject of the pronoun's own sentence
GENDER_PENALTY = 2.0  # times the evidence against a pronoun's gender, which is at most 1
NEAR = 16  # tokens, enough to pass over dates in brackets
CANDIDATES = 8  # people kept in view, so that a block naming hundreds stays linear


@dataclass(slots=True)
class Reference:
    """A name or a pronoun."""

    first: int
    last: int
    sentence: int
    standing: int
    maleness: float  # the evidence of a title, given name or pronoun: 1 surely male, -1 surely female
    phrase: int  # -1 for a pronoun
    text: str
    name: Name
    certain: bool  # false for a name that the tagger did not take for a person's
    introduced: int
    opens: bool  # a name among the block's first words, or a pronoun after "When" or "Taught by Reed,"
    headword: bool  # opens it as an encyclopaedia's subject does: "Name (born 1950)"


@dataclass(eq=False, slots=True)
class Person:
    text: str  # empty for someone whom only pronouns refer to
    names: list[Name] = field(default_factory=list)
    maleness: float = 0.0
    given: bool = False
    relative: bool = False
    bonus: float = 0.0
    salience: float = 0.0
    sentence: int = 0  # of the last mention
    was_subject: bool = False

    def salience_in(self, sentence: int) -> float:
        return self.salience * DECAY ** (sentence - self.sentence) if self.salience else 0.0


class Resolver:
    """Reads one block's references in order. `mentions` pairs those that it resolved with their people."""

    def __init__(self, given: Person | None) -> None:
        self.given = given
        self.mentions: list[tuple[Reference, Person]] = []
        self._by_word: dict[str, list[Person]] = {}
        self._recent: dict[Person, None] = {}
        self._subject: tuple[Person, int] | None = None  # the latest, with its sentence
        self._anchor: Person | None = None  # last mentioned other than as a relative
        if given:
            given.bonus = GIVEN_BONUS
            self._index(given, given.names[0])

    def read(self, references: list[Reference]) -> None:
        for at, reference in enumerate(references):
            following = references[at + 1 : at + 3]
            if reference.phrase >= 0:
                person = self._named(reference, following)
            elif reference.maleness:
                person = self._antecedent(reference, following)
            elif reference.introduced == COUPLE:
                person = max(
                    self._candidates(),
                    key=lambda who: who.bonus + who.salience_in(reference.sentence),
                    default=None,
                )
            else:
                person = self.given or self._speaker()
            if person:
                self._record(reference, person)

    def _candidates(self) -> Iterable[Person]:
        return (self.given, *self._recent) if self.given and self.given not in self._recent else self._recent

    def _speaker(self) -> Person | None:
        return next((who for said, who in self.mentions[:CANDIDATES] if said.introduced == SPEAKER), None)

    def _previous(self, reference: Reference) -> tuple[Reference, Person] | None:
        """The mention before this one in its sentence."""
        if self.mentions and self.mentions[-1][0].sentence == reference.sentence:
            return self.mentions[-1]
        return None

    def _named(self, reference: Reference, following: list[Reference]) -> Person | None:
        name, previous = reference.name, self._previous(reference)
        # Nobody is their own relative: in "Franklin's father, Josiah Franklin" there are two people.
        anchor = self._anchor if previous and reference.introduced == RELATIVE else None
        person = self._lookup(reference, anchor)
        if person is None and reference.introduced == ALIAS:
            person = self._owner_of_alias(reference, following)
        if person is None and self.given and self._stands_for_given(reference, following):
            person = self.given
        if person is None:
            if not reference.certain:
                return None
            person = Person("", relative=reference.introduced == RELATIVE)
        if name not in person.names[:CANDIDATES]:
            if not person.text or (not person.given and _is_fuller(name, person.names[0])):
                person.text = reference.text
                person.names.insert(0, name)
            else:
                person.names.append(name)
            self._index(person, name)
        if abs(reference.maleness) > abs(person.maleness):
            person.maleness = reference.maleness
        return person

    def _owner_of_alias(self, alias: Reference, following: list[Reference]) -> Person | None:
        if previous := self._previous(alias):
            # A doubtful name far from the person is more often a thing's: "the law known as Title IX".
            return previous[1] if alias.certain or alias.first - previous[0].last <= NEAR else None
        if not alias.certain:
            return None
        # "Born Anne Mobley in Omaha, Ramsey ..."
        subject = next((other for other in following if other.standing == SUBJECT), None)
        if subject is None or subject.sentence != alias.sentence or subject.introduced != PLAIN:
            return None
        return self._named(subject, []) if subject.phrase >= 0 else self.given

    def _lookup(self, reference: Reference, anchor: Person | None) -> Person | None:
        name = reference.name
        single = len(name.words) == 1
        keys = (name.family,) if single else (name.family, name.words[0])
        best, best_rank = None, (False, False, False, 0.0)
        for key in keys:
            sharing = self._by_word.get(key, [])
            for person in sharing if len(sharing) <= CANDIDATES else (sharing[0], *sharing[-CANDIDATES:]):
                if person is anchor or (single and person.maleness * reference.maleness < -0.8):
                    continue
                exact = name in person.names[:CANDIDATES]
                full = [known for known in person.names[:CANDIDATES] if len(known.words) > 1]
                if not exact and not any(compatible(name, known) for known in full or person.names[:1]):
                    continue
                if not full and not single and not person.given and not _completes(reference, person):
                    continue
                if not reference.certain and not single and not person.given and name not in full:
                    continue
                # A family name alone means the block's main bearer of it, not a relative.
                by_family = single and not name.suffix and name.family == person.names[0].family
                main = by_family and person.given, by_family and not person.relative
                rank = (exact and not single, *main, person.bonus + person.salience_in(reference.sentence))
                if best is None or rank > best_rank:
                    best, best_rank = person, rank
        return best

    def _stands_for_given(self, reference: Reference, following: list[Reference]) -> bool:
        """Whether a name unlike the given one is that person's: "Samuel Clemens, known as Mark Twain"."""
        assert self.given is not None
        given = self.given.names[0]
        if self.mentions or not reference.certain or reference.introduced == RELATIVE:
            return False
        if any(
            other.introduced == ALIAS
            and other.sentence == reference.sentence
            and compatible(other.name, given)
            for other in following
        ):
            return True
        words = reference.name.words
        if not words or not given.words:
            return False
        if (
            len(words) > 1
            and reference.standing == SUBJECT
            and words[0] == given.words[0]
            and reference.opens
        ):
            return True  # a birth name: "Grace Anna Goodhue" for Grace Coolidge
        if words[0][:1] == given.words[0][:1] or len(words) == 1:
            spelling = SequenceMatcher(None, words[-1], given.family)
            if words[-1] != given.family and spelling.real_quick_ratio() > 0.85 and spelling.ratio() > 0.85:
                return True
        return reference.headword and not set(given.words).isdisjoint(words)

    def _index(self, person: Person, name: Name) -> None:
        for word in {*name.words[:1], name.family, *name.nicknames}:
            sharing = self._by_word.setdefault(word, [])
            if person not in sharing[-CANDIDATES:]:
                sharing.append(person)

    def _antecedent(self, pronoun: Reference, following: list[Reference]) -> Person | None:
        previous = self._previous(pronoun)
        if not previous and not self._recent and following:
            # "After his death, Smith was ...": the name follows.
            name = following[0]
            ahead = name.phrase >= 0 and name.sentence == pronoun.sentence and name.standing == SUBJECT
            if ahead and (pronoun.standing != SUBJECT or pronoun.opens) and name.introduced != RELATIVE:
                person = self._named(name, [])
                if person and person.maleness * pronoun.maleness > -0.3:
                    return person
        best, best_score = None, 0.0
        for person in self._candidates():
            agreement = person.maleness * pronoun.maleness
            in_preamble = person.sentence == pronoun.sentence and not (person.was_subject or person.given)
            if agreement <= -1 or (pronoun.opens and in_preamble and pronoun.standing == SUBJECT):
                continue
            score = person.bonus + person.salience_in(pronoun.sentence) + GENDER_PENALTY * min(agreement, 0)
            if self._subject == (person, pronoun.sentence):
                score += SUBJECT_BONUS
            if previous and person is previous[1]:
                distance = pronoun.first - previous[0].last
                if pronoun.standing == POSSESSOR and distance <= 1:  # "Smith and his wife"
                    score += 1.5
                elif pronoun.standing == OTHER and previous[0].standing == SUBJECT and distance <= 4:
                    # In "Smith met him", him is not Smith.
                    score = score + 1 if pronoun.text.endswith("self") else min(score, 0.01)
            if score > best_score:
                best, best_score = person, score
        return best or Person("")

    def _record(self, reference: Reference, person: Person) -> None:
        if reference.phrase < 0 and reference.maleness:
            person.maleness = reference.maleness
        if reference.standing == SUBJECT and not self._subject and not person.relative:
            person.bonus += TOPIC_BONUS
        person.salience = person.salience_in(reference.sentence) + SALIENCE[reference.standing]
        person.sentence = reference.sentence
        if reference.standing == SUBJECT:
            person.was_subject = True
            self._subject = person, reference.sentence
        if reference.introduced != RELATIVE:
            self._anchor = person
        self._recent.pop(person, None)
        self._recent[person] = None
        if len(self._recent) > CANDIDATES:
            del self._recent[next(other for other in self._recent if not other.bonus)]
        self.mentions.append((reference, person))


def _completes(reference: Reference, person: Person) -> bool:
    """Whether a full name belongs to someone known so far by one word of it.

    Once a text calls its subject "Reed", a later "John Reed" is nearly always a relative.
    """
    if reference.introduced in (RELATIVE, ALIAS):
        return reference.introduced == ALIAS
    by_family = person.names[0].family == reference.name.family
    return not by_family or (not person.was_subject and reference.standing == SUBJECT)


def _is_fuller(name: Name, known: Name) -> bool:
    return len(name.words) > len(known.words) and compatible(name, known)


def form_of(reference: Reference, person: Person) -> int:
    if reference.phrase < 0:
        if not reference.maleness and reference.introduced != COUPLE:
            return FIRST_PERSON
        return POSSESSIVE if reference.standing == POSSESSOR else PRONOUN
    name, fullest = reference.name, person.names[0]
    if len(name.words) > 1 or name.suffix or name.seat:
        return FULL
    return FAMILY if name.family == fullest.family else GIVEN
