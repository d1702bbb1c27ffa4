import pytest

from bootstrap.text import GENDERS, MENTION_FORMS, annotate


def mentions(text, person=None):
    """Each person's mentions, joined by "|"."""
    found = annotate([text], [person])
    said = [[] for _ in found.people.name]
    for who, first, last, _ in zip(*found.mentions, strict=True):
        said[who].append(text[found.tokens.start[first] : found.tokens.end[last - 1]])
    return dict(zip(found.people.name, map("|".join, said), strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ann Okafor married Tom Reed in 1950. He was a judge. Okafor kept her name.",
            {"Ann Okafor": "Ann Okafor|Okafor|her", "Tom Reed": "Tom Reed|He"},
        ),
        (
            "Okafor's father, Josiah Okafor, was a miller. Okafor left in 1950.",
            {"Okafor": "Okafor|Okafor", "Josiah Okafor": "Josiah Okafor"},
        ),
        ("Garth Miller is a chef. Garth lives with his dog.", {"Garth Miller": "Garth Miller|Garth|his"}),
        ("After his retirement, Tom Reed moved to Ohio.", {"Tom Reed": "his|Tom Reed"}),
        ("Appointed by Tom Reed in 1950, he became a judge.", {"Tom Reed": "Tom Reed"}),
        ("Ann Reed's mother was born Mary Hale.", {"Ann Reed": "Ann Reed", "Mary Hale": "Mary Hale"}),
        ("When he retired, Tom Reed moved to Ohio.", {"Tom Reed": "he|Tom Reed"}),
        ("He met Tom Reed in 1950. He died in Ohio.", {"Tom Reed": "Tom Reed"}),
        ("Ann Reed (born Ann Kowalski) is a judge.", {"Ann Reed": "Ann Reed|Ann Kowalski"}),
        ("My name is Ann Reed and I teach.", {"Ann Reed": "Ann Reed|I"}),
        (
            "Ann Reed married Tom Hale. They had two children.",
            {"Ann Reed": "Ann Reed|They", "Tom Hale": "Tom Hale"},
        ),
    ],
)
def test_without_a_given_person(text, expected):
    assert mentions(text) == expected


@pytest.mark.parametrize(
    ("person", "text", "expected"),
    [
        ("AZ (rapper)", "In 1995 AZ released his album.", "AZ|his"),
        ("50 Kobo", "The label signed 50 Kobo in 2002.", "50 Kobo"),
        ("Tom Hale-Reed, 1st Baron Reed", "Thomas George Hale-Reed was a poet.", "Thomas George Hale-Reed"),
        ("Ann Baker", "Baker studied with Mary Hale. She became a judge.", "Baker|She"),
        ("Ann Reed", "Her father was a judge, and he died young.", "Her"),
        ("Ann Reed", "Born Anne Mobley in Omaha, she became a judge.", "Anne Mobley|she"),
        ("Mark Vane", "Samuel Hale, better known as Mark Vane, was a poet.", "Samuel Hale|Mark Vane"),
        ("Ann Reed", "The river floods in spring.", ""),
    ],
)
def test_the_given_person(person, text, expected):
    assert mentions(text, person)[person] == expected


def test_a_father_of_the_same_name_is_another_person():
    found = annotate(["Reed was the son of John Reed and Mary Hale."], ["John Reed"])
    assert found.people.given[found.mentions.person].tolist() == [True, False, False]


def test_forms_and_genders():
    found = annotate(["Ann Okafor and Mr. Reed met. Okafor thanked him. Ann lost her hat."], ["Ann Okafor"])
    forms = [MENTION_FORMS[form] for form in found.mentions.form]
    assert forms == ["full", "family", "family", "pronoun", "given", "possessive"]
    assert [GENDERS[gender] for gender in found.people.gender] == ["female", "male"]
    assert found.people.given.tolist() == [True, False]


def test_a_crowd():
    names = [f"John Mac{a}{b}son" for a in "bcdfghklmnprstvwjzqx" for b in "aeiou"]
    assert list(mentions(" ".join(f"{name} said that he came." for name in names)).values()) == [
        f"{name}|he" for name in names
    ]
