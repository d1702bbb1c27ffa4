import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.text.names import family_name, name_key, same_person


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("José Martí", "JOSE MARTI"),
        ("Dr. Søren O’Hara", "Soren O'Hara (poet)"),
        ("Edward Bulwer-Lytton, 1st Baron Lytton", "Edward Bulwer Lytton"),
        ("Martin King, Jr.", "Martin King Jr"),
        ("Sir Colin Reed FRS", "Colin Reed"),
    ],
)
def test_equal_keys(a, b):
    assert name_key(a) == name_key(b)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Curie", "Marie Curie", True),
        ("J. R. Tolkien", "John Ronald Tolkien", True),
        ("Bob Reed", "Robert A. Reed", True),
        ("Scott Fitzgerald", "Francis Scott Fitzgerald", True),
        ("Buzz Aldrin", 'Edwin "Buzz" Aldrin', True),
        ("Henry VIII", "Henry VIII of England", True),
        ("Henry VIII", "Henry VII", False),
        ("Henry VIII", "Henry Ford", False),
        ("Paul Reed", "Paula Reed", False),
        ("John A. Reed", "John B. Reed", False),
        ("John Reed Jr.", "John Reed Sr.", False),
        ("John Reed", "John Stone", False),
    ],
)
def test_same_person(a, b, same):
    assert same_person(a, b) == same_person(b, a) == same
    assert same or name_key(a) != name_key(b)


def test_family_name_keeps_its_spelling():
    names = ["Ludwig van Beethoven", "AZ (rapper)", "Émile Zoé III", "Ann Lee-Hart"]
    assert [family_name(name) for name in names] == ["Beethoven", "AZ", "Zoé", "Lee-Hart"]


@given(st.text(min_size=1).filter(str.strip))
def test_any_name_has_a_key_and_a_family_name(name):
    assert name_key(name)
    assert family_name(name) in name
