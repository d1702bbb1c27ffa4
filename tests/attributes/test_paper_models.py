"""Each of the paper's models, against values worked out from its formula."""

import math

import numpy as np
import polars as pl
import pytest

from bootstrap.attributes import backoff, knowledge, latent, patterns, position
from bootstrap.attributes.articles import Article
from bootstrap.attributes.domains import VALUES, fit_domain
from bootstrap.attributes.implicit import BIAS, WordModel
from bootstrap.attributes.observations import observe
from bootstrap.attributes.proposals import propose
from bootstrap.text import hash_words


def values(*rows):
    return pl.DataFrame(rows, VALUES, orient="row")


def scores(frame):
    return dict(frame.select("value", "score").iter_rows())


def seen(*texts, **fields):
    domain = fit_domain(values(), {"occupation": ["painter", "poet", "judge"]})
    return observe([Article(text, "Ann Lee", **fields) for text in texts], domain, None)


def occupations(observations):
    return observations.mentions.filter(attribute="occupation")


def test_rote_extractor_is_right_matches_over_all_matches():
    seeds = seen(*(f"Ann Lee became a {job}." for job in ("painter", "poet", "judge")))
    truth = values((0, "occupation", "painter"), (1, "occupation", "poet"), (2, "occupation", "poet"))
    table = patterns.fit_patterns(patterns.tethered(seeds.mentions), seeds.judged(truth))
    assert table.filter(pattern="<name> became a <value>").row(0)[2:] == (2, 3)
    test = seen("Ann Lee became a judge. Ann Lee soon became a poet.")
    assert scores(patterns.score_patterns(table, patterns.tethered(test.mentions))) == {"judge": 2 / 3}


def test_untethered_patterns_need_the_name_only_somewhere_in_the_sentence():
    seeds = seen(*(f"Ann Lee was {how} in the role of poet." for how in ("happy", "known", "bored", "paid")))
    truth = values(*((at, "occupation", job) for at, job in enumerate(["poet", "poet", "poet", "judge"])))
    table = patterns.fit_patterns(patterns.untethered(seeds.mentions), seeds.judged(truth))
    test = seen("The role of judge suited Ann Lee. The role of painter was vacant.")
    assert scores(patterns.score_patterns(table, patterns.untethered(test.mentions))) == {"judge": 3 / 4}


def test_position_is_a_gaussian_density():
    # Ten tokens each, with the value at 4/10 and at 8/10: mean 0.6, sample variance 0.08.
    seeds = seen("Ann Lee was a poet for a long time.", "Ann Lee was for a long time a poet.")
    table = position.fit_position(
        seeds.mentions, seeds.judged(values((0, "occupation", "poet"), (1, "occupation", "poet")))
    )
    found = position.score_position(table, occupations(seen("A judge met the young painter in the park.")))
    expected = {
        job: math.exp(-((at - 0.6) ** 2) / 0.16) / math.sqrt(2 * math.pi * 0.08)
        for job, at in (("judge", 0.1), ("painter", 0.5))
    }
    assert scores(found) == pytest.approx(expected)


def test_rank_is_the_share_of_seeds_with_the_right_value_there():
    seeds = seen(*["Ann Lee met a judge, a judge and a poet."] * 3)
    truth = values((0, "occupation", "poet"), (1, "occupation", "poet"), (2, "occupation", "judge"))
    table = position.fit_rank(seeds.mentions, seeds.judged(truth))
    found = position.score_rank(table, occupations(seen("Ann Lee met a poet, a painter and a judge.")))
    assert scores(found) == pytest.approx({"poet": 1 / 3, "painter": 2 / 3})


def test_neighbours_vote_and_the_subject_does_not():
    jobs = {
        "Ann Lee": "judge",
        "Tom Reed": "poet",
        "Eva Marsh": "poet",
        "Carl Voss": "painter",
        "Jo Far": "judge",
    }
    table = knowledge.knowledge_table((name, {"occupation": [job]}) for name, job in jobs.items())
    article = seen(
        "Ann Lee met Tom Reed, Eva Marsh and Hugo Unknown.", links=("Carl Voss (artist)", "Ann Lee")
    )
    assert scores(propose({}, article, table, ["transitive"])) == pytest.approx(
        {"poet": 2 / 3, "painter": 1 / 3}
    )


def test_without_a_table_neighbours_vote_as_the_article_describes_them():
    article = seen("Ann Lee, a judge, met the poet Tom Reed, the poet Eva Marsh and the painter Carl Voss.")
    assert scores(propose({}, article, None, ["transitive"])) == pytest.approx(
        {"poet": 2 / 3, "painter": 1 / 3}
    )


@pytest.mark.parametrize(("model", "language"), [("latent", "en"), ("cross-language", "de")])
def test_latent_model_is_the_cosine_with_a_centroid(model, language):
    texts = ["und vers vers reim", "und farbe reim", "und urteil"]
    words = latent.count_texts(texts, range(3)).with_columns(language=pl.lit(language))
    truth = values((0, "occupation", "poet"), (1, "occupation", "painter"), (2, "occupation", "judge"))
    centroids = latent.fit_centroids(words, truth)
    rare, shared = math.log(3 / 1), math.log(3 / 2)
    poet = dict(centroids.filter(value="poet").select("word", "weight").iter_rows())
    assert poet == pytest.approx({"vers": 2 / 3 * rare, "reim": 1 / 3 * shared})

    english, german = ("und vers reim", "farbe") if language == "en" else ("farbe", "und vers reim")
    found = propose({"centroids": centroids}, seen(english, translations={"de": german}), None, [model])
    length = math.hypot(rare, shared)
    assert scores(found) == pytest.approx(
        {
            "poet": (2 * rare**2 + shared**2) / (length * math.hypot(2 * rare, shared)),
            "painter": shared**2 / length**2,
        }
    )


def test_back_off_takes_the_most_precise_model_that_answers():
    def proposals(*rows):
        columns = ["article", "value", "model"]
        frame = pl.DataFrame(rows, columns, schema_overrides={"article": pl.Int32}, orient="row")
        return frame.with_columns(attribute=pl.lit("occupation"), place=1)

    held_out = proposals((0, "poet", "patterns"), (0, "poet", "rank"), (1, "judge", "rank"))
    order = backoff.fit_order(held_out, values((0, "occupation", "poet"), (1, "occupation", "poet")))
    assert order["precision"].to_list() == pytest.approx([1 / 2, 1 / 3], abs=1e-4)
    found = backoff.back_off(
        order, proposals((0, "judge", "rank"), (0, "poet", "patterns"), (1, "judge", "rank"))
    )
    assert found.filter(place=1).select("value", "model").rows() == [("poet", "patterns"), ("judge", "rank")]


def ranked(**lists):
    rows = [(0, name, value) for name, options in lists.items() for value in options]
    return values(*rows).with_columns(place=pl.int_range(1, pl.len() + 1).over("attribute"))


@pytest.mark.parametrize(
    ("deaths", "kept"),
    [(["1924", "1925"], ["1925"]), (["2001", "2000"], ["2000"]), (["1922"], []), (["2004"], [])],
)
def test_age_filter_allows_25_to_100(deaths, kept):
    found = backoff.filter_by_age(ranked(birth_date=["1900-05-01"], death_date=deaths))
    assert found["value"].to_list() == ["1900-05-01", *kept]


def test_correlation_filter_takes_the_best_triple_that_someone_else_has():
    people = [
        (name, {"nationality": ["French"], "birth_place": ["Lyon"], "religion": [religion]})
        for name, religion in (("Ann Lee", "hinduism"), ("Tom Reed", "catholicism"))
    ]
    found = backoff.filter_by_correlation(
        ranked(nationality=["French"], birth_place=["Lyon"], religion=["hinduism", "catholicism"]),
        knowledge.triples(knowledge.knowledge_table(people)),
        seen("Ann Lee wrote.").articles,
    )
    assert found["value"].to_list() == ["French", "Lyon", "catholicism"]


def test_affinity_compares_a_pair_with_independence():
    pairs = [("Indian", "hinduism")] * 10 + [("French", "catholicism")] * 30
    table = knowledge.knowledge_table(("A B", {"nationality": [n], "religion": [r]}) for n, r in pairs)
    found = dict(
        knowledge.fit_affinity(table).filter(key="indian").select("other_key", "affinity").iter_rows()
    )
    assert found == pytest.approx(
        {"hinduism": math.log(11 / 3.5), "catholicism": math.log(1 / 8.5)}, abs=0.005
    )


def test_word_model_agrees_with_its_formula():
    random, words = np.random.default_rng(0), [f"w{number}" for number in range(12)]
    weights = {
        (job, word): random.normal() for job in ("judge", "poet") for word in [BIAS, *random.choice(words, 6)]
    }
    rows = [("occupation", job, str(word), weight) for (job, word), weight in weights.items()]
    model = WordModel(pl.DataFrame(rows, ["attribute", "value", "word", "weight"], orient="row"))
    tokens, owners = random.choice(words, 200), random.integers(0, 3, 200)
    found = model.log_odds(hash_words(tokens), owners, np.ones(200, np.int32), 3)
    for owner in range(3):
        own = list(tokens[owners == owner])
        for column, job in enumerate(("judge", "poet")):
            total = sum(weights.get((job, word), 0) * math.log1p(own.count(word)) for word in words)
            assert found[owner, column] == pytest.approx(weights[job, BIAS] + total / (len(own) + 50) ** 0.25)
