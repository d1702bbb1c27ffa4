import polars as pl
import pytest

from bootstrap.corpus.seeds import Seed, SeedFact
from bootstrap.fact_types import read_fact_types
from bootstrap.joint.settings import Loop
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.promotion import consistency, promote
from bootstrap.snowball.rounds import Round, best_round, reason_to_stop
from bootstrap.snowball.values import with_forms

TYPES = read_fact_types()
RULES = Loop(confidence=0.9, agreed_confidence=0.7, facts_per_type=100, tolerance=0.05)


def pool(*claims):
    """Each claim is a person, a type, a value, a probability and a document."""
    rows = [(*claim, TYPES[claim[1]].values[0], f"b{index}") for index, claim in enumerate(claims)]
    columns = ["identity", "type", "value", "probability", "document", "kind", "block"]
    return with_forms(pl.DataFrame(rows, columns, orient="row"))


def promoted(claims, seeds=(), rules=RULES):
    return promote(pool(*claims), Knowledge.of_seeds(seeds, TYPES), rules, 0)["value"].to_list()


def test_a_fact_needs_confidence_or_independent_agreement():
    assert promoted(
        [
            ("a a", "employer", "Sure", 0.95, "x"),
            ("b b", "employer", "Unsure", 0.8, "x"),
            *[("c c", "employer", "Agreed", 0.8, document) for document in "xy"],
            *[("d d", "employer", "Repeated", 0.8, document) for document in "xx"],
        ]
    ) == ["Sure", "Agreed"]


def test_rival_values_of_a_single_valued_type_veto_each_other():
    rivals = [("a a", "birth_place", "Oslo", 0.99, "x"), ("a a", "birth_place", "Rome", 0.6, "y")]
    agreeing = [("b b", "birth_date", "1901", 0.99, "x"), ("b b", "birth_date", "3 May 1901", 0.95, "y")]
    assert promoted(rivals + agreeing) == ["3 May 1901"]


def test_the_seeds_overrule_the_model():
    facts = SeedFact("birth_place", "Oslo"), SeedFact("spouse", "William Hartley", correct=False)
    claims = [
        ("nora whitlock", "birth_place", "Rome", 0.99, "x"),
        ("nora whitlock", "spouse", "Bill Hartley", 0.99, "x"),
        ("nora whitlock", "spouse", "Paul Osborne", 0.99, "x"),
    ]
    assert promoted(claims, [Seed("Nora Whitlock", facts)]) == ["Paul Osborne"]
    assert promoted(claims, [Seed("Nora Whitlock", facts), Seed("Nora Whitlock")]) == []


def test_each_type_and_each_value_is_capped():
    claims = [(f"a {i}", "employer", f"Firm {i}", 0.99, "x") for i in range(60)]
    claims += [(f"a {i}", "nationality", "Welsh", 0.99, "x") for i in range(60)]
    values = promoted(claims, rules=RULES.model_copy(update={"facts_per_type": 40}))
    assert (len(values), values.count("Welsh")) == (42, 2)


def test_consistency_is_the_share_of_repeated_claims_that_agree():
    claims = [
        (f"a {i}", "birth_date", year, 0.9, "x") for i in range(40) for year in ("1901", "May 1901", "1950")
    ]
    knowledge = Knowledge.of_seeds([], TYPES)
    assert consistency(pool(*claims, ("b b", "birth_date", "1900", 0.9, "x")), knowledge) == pytest.approx(
        2 / 3
    )
    assert consistency(pool(*claims[:6]), knowledge) is None


@pytest.mark.parametrize(
    ("changes", "cause", "kept"),
    [
        ([{"consistency": 0.8}, {"consistency": 0.78}, {"consistency": 0.7}], "consistency fell", 2),
        ([{"dev_f1": 0.5}, {"dev_f1": 0.7}, {"dev_f1": 0.68}, {"dev_f1": 0.6}], "dev file fell", 2),
        ([{}, {"promoted": 0}], "no new fact", 2),
        ([{}, {"new_patterns": 0}], "no new pattern", 2),
        ([{}] * 5, "round limit of 5", 5),
    ],
)
def test_the_loop_says_why_it_stops_and_keeps_its_best_round(changes, cause, kept):
    rules = RULES.model_copy(update={"rounds": 5})
    rounds = [
        Round(number, 9, 9, 9, 9, 9, 9, 9)._replace(**change) for number, change in enumerate(changes, 1)
    ]
    assert reason_to_stop(rounds[:-1], rules) is None
    assert cause in reason_to_stop(rounds, rules)
    assert best_round(rounds, rules).number == kept
