"""The attributes, and the words that can be their values (the paper's domain models, section 4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import polars as pl

from bootstrap.text.wordlists import FEMALE_PRONOUNS, MALE_PRONOUNS

DATES = ("birth_date", "death_date")
# These take their values from a list, and can be inferred where the text does not give them.
LISTED = ("occupation", "nationality", "gender", "religion")
ATTRIBUTES = (*DATES, "birth_place", *LISTED)

# One value of one attribute of one article's person.
VALUE = ["article", "attribute", "value"]
SLOT = VALUE[:2]
VALUES = pl.Schema({"article": pl.Int32, "attribute": pl.String, "value": pl.String})

_RELIGIONS = {
    "agnosticism": "agnostic",
    "anglicanism": "anglican, church of england, church of ireland, episcopal, episcopalian",
    "atheism": "atheist, atheistic",
    "buddhism": "buddhist, zen",
    "catholicism": "catholic, jesuit, franciscan, benedictine, dominican order",
    "christian science": "christian scientist",
    "christianity": "christian",
    "confucianism": "confucian",
    "deism": "deist, deistic",
    "eastern orthodoxy": "eastern orthodox, russian orthodox, greek orthodox, serbian orthodox, "
    "romanian orthodox, orthodox church, orthodox christian, orthodox christianity",
    "hinduism": "hindu, brahmin",
    "islam": "muslim, islamic, sunni, shia, shi'a, shiite, sufi",
    "jainism": "jain",
    "judaism": "jewish, jew, rabbi",
    "mormonism": "mormon, latter-day saint, latter day saint, lds church",
    "paganism": "pagan",
    "pantheism": "pantheist, pantheistic",
    "protestantism": "protestant, lutheran, lutheranism, calvinist, calvinism, methodist, methodism, "
    "baptist, presbyterian, presbyterianism, quaker, quakerism, congregationalist, congregational, "
    "puritan, pentecostal, huguenot, reformed church, evangelical, pietist, mennonite, adventist",
    "scientology": "scientologist",
    "shinto": "shintoist",
    "sikhism": "sikh",
    "taoism": "taoist, daoism, daoist",
    "unitarianism": "unitarian",
    "zoroastrianism": "zoroastrian, parsi",
}
_OTHER_FORMS = {
    "religion": {value: f"{value}, {forms}" for value, forms in _RELIGIONS.items()},
    "gender": {
        "male": ", ".join(sorted(MALE_PRONOUNS)),
        "female": ", ".join(sorted(FEMALE_PRONOUNS)),
    },
    "occupation": {"actor": "actress", "businessperson": "businessman, businesswoman"},
    "nationality": {"Iranian": "persian", "Argentine": "argentinian", "American": "u.s."},
}
FORMS = {
    attribute: {form: value for value, forms in values.items() for form in forms.split(", ")}
    for attribute, values in _OTHER_FORMS.items()
}
_GENDERS = dict.fromkeys(["m", "man"], "male") | dict.fromkeys(["f", "woman"], "female")


def standard_value(attribute: str, value: str) -> str:
    """A seed's value as the output spells it.

    >>> standard_value("religion", "Lutheran"), standard_value("gender", "F")
    ('protestantism', 'female')
    """
    value = " ".join(value.split())
    if attribute not in LISTED:
        return value
    lower = value.lower()
    if attribute == "nationality":
        return FORMS[attribute].get(lower, value if value != lower else value.title())
    if attribute == "gender":
        return _GENDERS.get(lower, lower)
    return FORMS[attribute].get(lower.removeprefix("roman ") if attribute == "religion" else lower, lower)


def match_key(value: pl.Expr) -> pl.Expr:
    """Equal for spellings that differ only in case, accents or punctuation."""
    plain = value.str.normalize("NFKD").str.replace_all(r"\p{M}", "").str.to_lowercase()
    return plain.str.replace_all(r"\W+", " ").str.strip_chars_end()


def fit_domain(known: pl.DataFrame, lists: Mapping[str, Iterable[str]]) -> pl.DataFrame:
    """The listed attributes' values, with the number of ``people`` in ``known`` who have each."""
    counted = known.filter(pl.col("attribute").is_in(LISTED)).group_by("attribute", "value").len("people")
    rows = [(name, standard_value(name, value), 0) for name, values in lists.items() for value in values]
    rows += [(name, value, 0) for name, forms in FORMS.items() for value in forms.values()]
    both = pl.concat([counted, pl.DataFrame(rows, counted.schema, orient="row")])
    return both.group_by("attribute", "value").agg(pl.col("people").max()).sort("attribute", "value")


def domain_forms(domain: pl.DataFrame) -> pl.DataFrame:
    """Each lower-case ``form`` in which text can give a value of the domain."""
    others = pl.DataFrame(
        [(name, value, form) for name, forms in FORMS.items() for form, value in forms.items()],
        ["attribute", "value", "form"],
        orient="row",
    ).join(domain, on=["attribute", "value"], maintain_order="left")
    own = domain.filter(pl.col("attribute") != "gender").with_columns(form=pl.col("value").str.to_lowercase())
    singular = pl.concat([others, own.select(others.columns)])
    plural = singular.filter(pl.col("attribute").is_in(["occupation", "religion"]))
    forms = pl.concat([singular, plural.with_columns(pl.col("form") + "s")])
    return forms.unique(["attribute", "form"], keep="first", maintain_order=True)
