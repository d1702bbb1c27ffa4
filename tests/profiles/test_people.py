import pytest

from bootstrap.profiles import partitions, select_blocks
from mln import InputError


def blocks_of(people, name):
    return sorted(person.blocks for person in people if person.name == name)


def values(person, kind):
    return [fact.value for fact in person.facts if fact.type == kind]


def born(name, date, rest=""):
    return f"{name} was born on ⟦birth_date: {date}⟧ in ⟦birth_place: Ely⟧. {rest}"


def test_namesakes_with_other_birth_dates_stay_apart_however_alike_their_text(build, tmp_path):
    texts = [born("John Reed", date) for date in ("3 May 1801", "9 June 1802", "May 3, 1801", "1 July 1840")]
    people = build(tmp_path, [{"text": text, "source": "directory.txt"} for text in texts])
    assert blocks_of(people, "John Reed") == [["b0", "b2"], ["b1"], ["b3"]]
    assert len({person.id for person in people}) == 3


def test_namesakes_are_separated_by_context_alone(build, tmp_path):
    texts = [
        "Kerry Webb is a ⟦occupation: rapper⟧ whose debut album and mixtape topped the Billboard charts.",
        "Kerry Webb is a ⟦occupation: theologian⟧ who lectures on scripture, doctrine and medieval ethics.",
        "Kerry Webb released the single ⟦work: Night Bus⟧ with a hip hop producer. The album went platinum.",
        "Kerry Webb wrote ⟦work: Grace and Reason⟧, a treatise on Aquinas, faith and Christian doctrine.",
    ]
    assert blocks_of(build(tmp_path, texts), "Kerry Webb") == [["b0", "b2"], ["b1", "b3"]]


def test_variants_of_a_name_join_and_other_middle_names_do_not(build, tmp_path):
    names = ["William H. Reed", "Bill Reed", "W. H. Reed", "William H. Reed", "William T. Reed"]
    texts = [born(name, "3 May 1901") for name in names[:4]] + [born(names[4], "1901")]
    people = build(tmp_path, texts)
    assert [(person.name, len(person.blocks)) for person in people] == [(names[0], 4), (names[4], 1)]
    assert people[0].aliases == ["Bill Reed", "W. H. Reed"]


@pytest.mark.parametrize("field", ["title", "source"])
def test_a_page_says_who_a_family_name_means(build, tmp_path, field):
    texts = [
        born("Anna Maria Lee", "3 May 1901", "Her father was Thomas Lee."),
        "Lee studied at ⟦education: Yale University⟧.",
    ]
    others = [{"text": "Lee worked for ⟦employer: Acme⟧.", field: "Acme"}, "Lee died in ⟦death_place: York⟧."]
    (anna,) = build(tmp_path, [{"text": text, field: "Anna Lee (chemist)"} for text in texts] + others)
    assert (anna.name, anna.blocks, values(anna, "education")) == (
        "Anna Lee",
        ["b0", "b1"],
        ["Yale University"],
    )


def test_without_a_title_a_family_name_means_the_person_described_before_it(build, tmp_path):
    texts = [born("Anna Lee", "1901", "Her father was Thomas Lee."), "Lee died in ⟦death_place: York⟧."]
    (anna,) = build(tmp_path, [{"text": text, "source": "https://a.example/1"} for text in texts])
    assert (anna.name, values(anna, "death_place")) == ("Anna Lee", ["York"])


@pytest.mark.parametrize(
    "title", ["Kennedy Space Center", "Remembering John Kennedy", "John Kennedy obituary"]
)
def test_a_title_that_is_more_than_a_name_names_nobody(build, tmp_path, title):
    texts = [born("John Kennedy", "1917"), "Kennedy died in ⟦death_place: Dallas⟧."]
    people = build(tmp_path, [{"text": text, "title": title} for text in texts])
    assert [(person.name, person.blocks) for person in people] == [("John Kennedy", ["b0", "b1"])]


def test_a_hyperlink_says_who_a_family_name_means(build, tmp_path):
    link = {"start": 0, "end": 3, "target": "Anna Lee"}
    mention = {"text": "Lee died in ⟦death_place: York⟧.", "title": "York", "links": [link]}
    people = build(tmp_path, [{"text": born("Anna Lee", "1901"), "title": "Anna Lee"}, mention])
    assert blocks_of(people, "Anna Lee") == [["b0", "b1"]]


def test_a_given_person_keeps_their_name_and_has_a_profile_without_facts(build, tmp_path):
    (person,) = build(tmp_path, [{"text": "It rained.", "person": "AZ (rapper)"}])
    assert (person.name, person.facts, person.biography, person.blocks) == ("AZ (rapper)", [], [], ["b0"])


def test_text_without_people_gives_no_profiles(build, tmp_path):
    assert build(tmp_path, ["It rained all day."]) == []


def test_copies_count_once_and_independent_sentences_add_up(build, tmp_path):
    copy = "Ann Lee is a ⟦occupation 0.8: chemist⟧ in ⟦employer 0.8: Acme⟧."
    (ann,) = build(
        tmp_path,
        [copy, copy, copy[:-1] + "!", "Ann Lee joined ⟦employer 0.6: Acme⟧."],
    )
    assert {fact.value: fact.probability for fact in ann.facts} == {"chemist": 0.8, "Acme": 0.92}
    assert len(ann.facts[0].sources) == 3
    assert [passage.block for passage in ann.biography] == ["b0"]


@pytest.mark.parametrize(
    ("kind", "spellings", "merged"),
    [
        ("birth_date", ["1901", "May 1901", "3 May 1901", "May 3, 1901"], ["3 May 1901"]),
        ("birth_place", ["Ulm", "Ulm, Germany", "Germany"], ["Ulm, Germany"]),
        ("education", ["Leiden University", "the University of Leiden", "Leiden"], ["Leiden University"]),
        ("spouse", ["Carl", "Carl J. Roe", "Carl Roe"], ["Carl J. Roe"]),
        ("child", ["Roe", "Di Roe", "Ed Roe"], ["Roe", "Di Roe", "Ed Roe"]),
        ("occupation", ["chemists", "Chemist", "actress"], ["chemist", "actress"]),
    ],
)
def test_spellings_merge(build, tmp_path, kind, spellings, merged):
    (ann,) = build(
        tmp_path,
        [{"text": f"See ⟦{kind}: {value}⟧.", "person": "Ann Lee", "title": "Ann Lee"} for value in spellings],
    )
    assert values(ann, kind) == merged
    assert not any(fact.conflict for fact in ann.facts)


def test_two_birth_dates_are_a_conflict_that_shares_one_probability(build, family, tmp_path):
    ann = next(person for person in build(tmp_path, family) if person.name == "Ann Lee")
    dates = [(fact.normalized, fact.conflict, fact.probability) for fact in ann.facts[:2]]
    assert dates == [("1901-05-03", True, 0.45), ("1902-05-03", True, 0.45)]


def test_a_town_and_its_region_are_no_conflict_but_two_pages_towns_are(build, tmp_path):
    first = "Ann Lee was born on ⟦birth_date: 3 May 1901⟧ at ⟦birth_place: Ely⟧ in ⟦birth_place: England⟧."
    (ann,) = build(tmp_path, [first])
    assert not any(fact.conflict for fact in ann.facts)
    (ann,) = build(tmp_path, [first, born("Ann Lee", "3 May 1901").replace("Ely", "York")])
    assert all(fact.conflict for fact in ann.facts if fact.type == "birth_place")


def test_a_very_long_block_is_quoted_in_part_with_true_offsets(build, tmp_path):
    filler = "It rained on the hills that day. " * 400
    text = filler + "Ann Lee is a chemist. " + filler
    (ann,) = build(tmp_path, [text.replace("chemist", "⟦occupation: chemist⟧")])
    passage, source = ann.biography[0], ann.facts[0].sources[0]
    assert passage.text.startswith("Ann Lee") and passage.text.endswith(".") and len(passage.text) <= 2500
    assert text[passage.start :].startswith(passage.text)
    assert (source.sentence, source.sentence_start) == ("Ann Lee is a chemist.", len(filler))
    assert text[source.start : source.end] == "chemist"


def test_a_name_with_more_mentions_than_a_window(build, tmp_path):
    dates = ["3 May 1801", "9 June 1850", "1 July 1940"]
    people = build(tmp_path, [born("John Reed", dates[n % 3], f"See page {n}.") for n in range(600)])
    assert [len(person.blocks) for person in people] == [200] * 3


def test_shards_and_partitions_do_not_change_the_result(build, family, tmp_path, monkeypatch):
    build(tmp_path / "whole", family)
    monkeypatch.setattr(partitions, "PARTITION_ROWS", 3)
    monkeypatch.setattr(partitions, "GATHERED_ROWS", 3)
    build(tmp_path / "parts", family, shard_blocks=2)
    assert (tmp_path / "parts/people.jsonl").read_bytes() == (tmp_path / "whole/people.jsonl").read_bytes()
    assert not list((tmp_path / "parts").glob(".*"))


def test_one_person(build, plant, family, tmp_path):
    assert [person.name for person in build(tmp_path, family, person="zoe muller")] == ["Zoë Müller"]
    assert select_blocks(plant(family)[0], "zoe muller")["id"].to_list() == ["b5"]
    with pytest.raises(InputError, match="nobody called 'Di Chan'"):
        build(tmp_path, family, person="Di Chan")


def test_guesses_are_marked_and_only_fill_gaps(build, tmp_path):
    text = (
        "Tom Reed, a Republican, was elected to the United States House of Representatives from "
        "⟦birth_place: Ohio⟧. He served in the state Senate and in Congress, winning reelection."
    )
    (tom,) = build(tmp_path, [text], infer=("occupation", "nationality"))
    guesses = {fact.type: (fact.value, fact.sources) for fact in tom.facts if fact.inferred}
    assert guesses["nationality"] == ("American", [])
    (tom,) = build(tmp_path, [text + " He is ⟦nationality: Irish⟧."], infer=("nationality",))
    assert values(tom, "nationality") == ["Irish"]
    with pytest.raises(InputError, match="'height' cannot be inferred"):
        build(tmp_path, [text], infer=("height",))
