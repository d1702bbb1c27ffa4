from dataclasses import replace

import numpy as np
import pytest

from bootstrap.corpus.seeds import Link, Seed, SeedBlock, SeedFact, Span
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.settings import Settings, Supervision
from bootstrap.joint.training import UNKNOWN
from bootstrap.runs.workers import Workers
from bootstrap.snowball import seed_examples
from bootstrap.snowball.batches import tag_batch
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.passes import TaggedCorpus
from bootstrap.snowball.seeding import own_lessons
from bootstrap.snowball.supervision import Trust
from mln import InputError

NORA = "Nora Whitlock"
BORN_IN_BOSTON = SeedFact("birth_place", "Boston")


def supervised(model, **settings):
    return replace(model, settings=Settings(supervision=Supervision(**settings)))


def states(examples, person=NORA):
    """Each of a person's phrases, with the kinds that are left possible for it."""
    found = []
    for reading, possible, *_ in examples:
        kinds, candidates = np.array(kinds_of(reading.fact_types)), reading.candidates
        values = reading.phrases(reading.units.phrase[candidates.unit])["value"]
        for row, value in enumerate(values):
            if reading.text.people.name[candidates.person[row]] == person:
                found.append((value, set(kinds[possible[row]])))
    return found


def observed(model, text, *facts, links=()):
    return states(own_lessons(model, [Seed(NORA, facts, (SeedBlock(text, True, links=links),))]).examples)


def in_corpus(model, seeds, frames, folder):
    knowledge = Knowledge.of_seeds(seeds, model.fact_types)
    corpus = TaggedCorpus.of(frames, knowledge, folder, Workers(1))
    return corpus.lessons(model, knowledge, Trust.NONE).examples


@pytest.mark.parametrize(
    ("text", "kind", "known", "phrase"),
    [
        ("She was born on March 3, 1901.", "birth_date", "1901-03-03", "March 3, 1901"),
        ("She was born in 1901.", "birth_date", "1901-03-03", "1901"),
        ("She was born on 3 March 1901.", "birth_date", "1901", "3 March 1901"),
        ("Nora Whitlock (1901–1975) lived quietly.", "death_date", "1975", "1975"),
        ("She married Bill Hartley in 1930.", "spouse", "William J. Hartley", "Bill Hartley"),
        ("She was the daughter of Thomas Whitlock.", "parent", "Thomas Whitlock", "Thomas Whitlock"),
        ("She was a chemist.", "occupation", "Organic chemists", "chemist"),
        ("She graduated from Harvard in 1923.", "education", "Harvard University", "Harvard"),
        ("She was born in Zürich.", "birth_place", "Zurich, Switzerland", "Zürich"),
    ],
)
def test_a_value_is_found_however_it_is_spelt(untrained, text, kind, known, phrase):
    assert (phrase, {kind}) in observed(untrained, text, SeedFact(kind, known))


def test_a_value_is_found_by_its_hyperlink(untrained):
    text, fact = "She was born in Bombay.", SeedFact("birth_place", "Mumbai")
    assert ("Bombay", {"birth_place"}) in observed(untrained, text, fact, links=(Link(16, 22, "Mumbai"),))
    assert ("Bombay", {"birth_place"}) not in observed(untrained, text, fact)


def test_a_match_without_a_cue_or_of_an_enclosing_place_stays_latent(untrained):
    text = "She was born in Boston, Massachusetts. She later returned to Boston."
    found = observed(untrained, text, replace(BORN_IN_BOSTON, within=("Massachusetts",)))
    latent = {"none", "birth_place"}
    assert found == [("Boston", {"birth_place"}), ("Massachusetts", latent), ("Boston", latent)]


def test_a_single_valued_type_vetoes_other_values(untrained):
    model = supervised(untrained, negative_share=0)
    [(_, kinds)] = observed(model, "She moved to Denver.", BORN_IN_BOSTON)
    assert "birth_place" not in kinds and "death_place" in kinds


def test_negatives_spare_what_the_infobox_may_have_left_out(untrained):
    text = "She moved to Denver. She married Paul Hartley."
    found = dict(observed(supervised(untrained, negative_share=1), text, BORN_IN_BOSTON))
    assert found["Denver"] == {"none"}
    assert "spouse" in found["Paul Hartley"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Her son, Paul Hartley, lived there.", "child"),
        ("She was the daughter of Paul Hartley.", "parent"),
        ("She was a friend of Ruth Osborne's brother Paul Hartley.", None),
        ("She never married Paul Hartley.", None),
    ],
)
def test_a_direct_statement_counts_though_no_seed_lists_it(untrained, text, kind):
    for enabled in (True, False):
        kinds = dict(observed(supervised(untrained, keyword_facts=enabled), text, BORN_IN_BOSTON))[
            "Paul Hartley"
        ]
        assert kinds == {kind} if kind and enabled else "none" in kinds


def test_one_seeds_occupation_is_recognised_in_anothers_predicate(untrained):
    nora = Seed(NORA, (BORN_IN_BOSTON,), (SeedBlock("She was a poet. She was a disappointment.", True),))
    found = dict(
        states(
            own_lessons(untrained, [nora, Seed("Ruth Osborne", (SeedFact("occupation", "poet"),))]).examples
        )
    )
    assert found["poet"] == {"occupation"}
    assert "none" in found["disappointment"]


def test_a_known_wrong_fact_is_ruled_out_despite_its_cue(untrained):
    model = supervised(untrained, negative_share=0)
    found = dict(
        observed(model, "She married Paul Hartley.", SeedFact("spouse", "Paul Hartley", correct=False))
    )
    assert "spouse" not in found["Paul Hartley"]


def test_the_seeds_values_and_biography_are_not_other_peoples(untrained):
    text = "Nora Whitlock, a friend of Paul Hartley, was born in Boston."
    seed = Seed(NORA, (BORN_IN_BOSTON,), (SeedBlock(text, True),))
    [examples] = seed_examples(supervised(untrained, negative_share=0), [seed])
    assert ("Boston", {"none"}) in states([examples], "Paul Hartley")
    assert dict(zip(examples.reading.text.people.name, examples.bio, strict=True)) == {
        NORA: 1,
        "Paul Hartley": 0,
    }


def test_labelled_spans_are_taken_as_they_are(untrained):
    block = SeedBlock("She came from Boston to Denver.", facts=(Span("birth_place", 14, 20),))
    found = states(seed_examples(untrained, [Seed(NORA, blocks=(block,))]))
    assert found == [("Boston", {"birth_place"}), ("Denver", {"none"})]


def test_namesakes_keep_their_own_facts_in_the_corpus(untrained, as_corpus, tmp_path):
    first = Seed(NORA, (SeedFact("birth_date", "1901"), BORN_IN_BOSTON))
    second = Seed(NORA, (SeedFact("birth_date", "1950"), SeedFact("birth_place", "Oslo")))
    corpus = as_corpus([f"{NORA} was born in Oslo in 1950. She visited Boston.", f"{NORA} was born in Rome."])
    [examples] = in_corpus(untrained, [first, second], corpus, tmp_path)
    found = dict(states([examples]))
    assert (found["Oslo"], found["1950"]) == ({"birth_place"}, {"birth_date"})
    assert "birth_place" not in found["Boston"]
    assert "Rome" not in found  # a third person of that name
    assert examples.bio.tolist() == [UNKNOWN]


def test_a_title_tells_who_a_family_name_or_a_pronoun_is(untrained, as_corpus, tmp_path):
    texts = ["Whitlock was born in Boston.", "She was born in Boston.", "Whitlock was born in Boston."]
    corpus = as_corpus(texts, [NORA, NORA, "Whitlock Bridge"])
    examples = in_corpus(untrained, [Seed(NORA, (BORN_IN_BOSTON,))], corpus, tmp_path)
    assert states(examples) == [("Boston", {"birth_place"})] * 2


def test_a_title_is_a_person_only_if_its_page_names_them_in_full(as_corpus):
    texts = [f"{NORA} was a chemist.", "Whitlock married Paul Hartley.", "Hartley said that it was old."]
    [frame] = as_corpus(texts, [NORA, NORA, "Hartley Bridge"])
    people = tag_batch(frame.with_columns(document="source", bio=None), set()).people
    assert people.select("identity", "subject").rows() == [
        ("nora whitlock", True),
        ("nora whitlock", True),
        ("paul hartley", False),
        ("hartley", None),
    ]


def test_training_blocks_are_capped_and_shared_among_the_seeds(untrained):
    blocks = (SeedBlock("She liked music.", True), *[SeedBlock("She was born in Boston.", True)] * 9)
    seeds = [Seed(name, (BORN_IN_BOSTON,), blocks) for name in (NORA, "Ruth Osborne")]
    examples = seed_examples(supervised(untrained, most_blocks=6), seeds)
    assert states(examples) == states(examples, "Ruth Osborne") == [("Boston", {"birth_place"})] * 3


@pytest.mark.parametrize(
    ("seed", "cause"),
    [
        (
            Seed(NORA, (BORN_IN_BOSTON,), (SeedBlock("She was born in Oslo.", True),)),
            "match nothing.*'Boston'",
        ),
        (Seed(NORA, (BORN_IN_BOSTON,), (SeedBlock(""),)), "match nothing"),
        (Seed(NORA, (BORN_IN_BOSTON,)), "no blocks.*--corpus"),
        (Seed(NORA, (), (SeedBlock("She was born in Oslo.", True),)), "no seed has a fact"),
    ],
)
def test_seeds_that_teach_nothing_are_refused(untrained, seed, cause):
    with pytest.raises(InputError, match=f"^seeds.jsonl: .*{cause}"):
        seed_examples(untrained, [seed], "seeds.jsonl")
