"""A person's mentions of facts, merged into values with one probability each."""

from __future__ import annotations

import polars as pl

from bootstrap.fact_types import FactTypes
from bootstrap.snowball.values import folded

# A rival this unlikely, beside a value this likely, is taken for a misreading and not for a conflict.
DOUBTFUL, ESTABLISHED = 0.7, 0.9

_INSTITUTION = r"\b(?:university|college|school|party|inc|ltd|company|corporation|records)\b"
_SOURCE = ("block", "source", "title", "start", "end", "probability", "sentence", "sentence_start")
_FACT = ["person", "type", "key"]


def types_of_kind(fact_types: FactTypes, kind: str) -> pl.Expr:
    return pl.col("type").is_in([name for name, known in fact_types.items() if known.values[:1] == (kind,)])


def with_value_keys(facts: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Add a ``key`` to ``type``, ``value`` and ``normalized`` that is equal for spellings of one value."""
    # "Ulm, Germany" is "Ulm", and "the University of Leiden" is "Leiden University".
    job = _in_singular(pl.col("value").str.replace(r"^(?i:century) ", ""))
    nouns = types_of_kind(fact_types, "noun")
    jobs = facts.filter(nouns).select(pl.col("value").unique()).with_columns(job=job)
    value = pl.when(nouns).then(pl.col("value").replace(jobs["value"], jobs["job"])).otherwise("value")
    opening = pl.when(types_of_kind(fact_types, "place")).then(value.str.split(",").list.first())
    spelt = facts.select(text=opening.otherwise(value))
    words = folded(pl.col("text")).str.replace(r"^(university|college) (?:of|at) (\w+)$", "$2 $1")
    keys = spelt.unique().with_columns(key=pl.when(words != "").then(words).otherwise("text"))
    key = spelt.join(keys, on="text", how="left", maintain_order="left")["key"]
    return facts.with_columns(
        value=value,
        normalized=pl.when(nouns).then(value).otherwise("normalized"),
        key=pl.coalesce(pl.when(types_of_kind(fact_types, "date")).then("normalized"), key),
    )


def _in_singular(job: pl.Expr) -> pl.Expr:
    """One of "the philosophers Kant and Hume" is a philosopher, but a "professor of physics" stays."""
    singular = (
        job.str.replace("aries$", "ary")
        .str.replace("(oach|sh|ss)es$", "$1")
        .str.replace(r"([^aisuc]|critic)s$", "$1")
    )
    return pl.when(job.str.contains(" (?:of|for|in|at|to|and) ")).then(job).otherwise(singular)


def merge_facts(mentions: pl.DataFrame, fact_types: FactTypes) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The merged facts, and a row for each statement of one, with the fact's ``key``.

    A value's probability is the noisy-or 1 - prod(1 - p) over distinct sentences, so copies count once.
    Rival values of a single-valued type are marked as a conflict and share that probability in
    proportion to their support, the sum of p.
    """
    probability = pl.col("probability")
    found = mentions.select("person", "order", "document", "label", "block", "source", "title", "facts")
    found = found.drop_nulls("facts").explode("facts").unnest("facts")
    # Nobody is their own alias or relative.
    found = with_value_keys(found.filter(pl.col("value") != pl.col("label")), fact_types)
    found = found.with_columns(spelling="key")
    found = _generalised(found, fact_types).sort("probability", descending=True, maintain_order=True)
    repeated = pl.when(pl.len().over(_FACT) > 1).then("sentence")
    found = found.with_columns(copy=repeated.str.to_lowercase().str.replace_all(r"\W+", "").hash())
    counted = pl.struct(*_FACT, "copy").is_first_distinct()
    # The fullest date or place is shown; of other spellings, the likeliest.
    exact = pl.col("spelling") == pl.col("key")
    detail = pl.when(types_of_kind(fact_types, "place")).then(pl.col("value").str.count_matches(","))
    facts = (
        found.with_columns(
            support=probability * counted,
            doubt=(1 - probability * counted).log(),
            rank=exact.cast(pl.Int32) * (1 + detail.otherwise(0).cast(pl.Int32)),
            sources=pl.struct(_SOURCE),
            first=pl.col("order") * 2**21 + pl.col("start"),
        )
        .group_by(_FACT, maintain_order=True)
        .agg(
            pl.col("value", "normalized").get(pl.col("rank").arg_max()),
            pl.col("support", "doubt").sum(),
            "sources",
            first=pl.col("first").min(),
        )
        .with_columns(probability=1 - pl.col("doubt").exp())
    )
    return _with_conflicts(_one_relation_each(facts, fact_types), found, fact_types), found


def _generalised(found: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Give a short form the key of the fuller value that it stands for: "1879" of "1879-03-14"."""
    key, value = pl.col("key"), pl.col("value")
    values = found.select(*_FACT, "value", "probability", "order", "start", "end")
    values = values.filter(key.n_unique().over("person", "type") > 1)
    dates, people, places, bodies = (
        values.filter(types_of_kind(fact_types, kind)) for kind in ("date", "person", "place", "organization")
    )
    words = key.str.split(" ")
    first, last = words.list.first(), words.list.last()
    # In "Tacoma, Washington" the second place encloses the first.
    listed = pl.col("start").shift(-1).over("order", "type") - pl.col("end") == len(", ")
    forms = [
        places.with_columns(short=pl.when(listed).then(key.shift(-1))),
        *(dates.with_columns(short=key.str.extract(part)) for part in (r"^(-?\d+)-", r"^(-?\d+-\d+)-")),
        *(people.with_columns(short=part) for part in (first, last, first + " " + last)),
        people.with_columns(short=words.list.head(2).list.join(" ")),
        places.with_columns(short=value.str.split(","))
        .explode("short")
        .with_columns(folded(pl.col("short"))),
        bodies.with_columns(short=key.str.replace_all(_INSTITUTION, "").str.strip_chars()),
        bodies.with_columns(short=folded(value.str.split(",").list.first())),
    ]
    fuller = pl.concat(forms).filter(pl.col("short") != key).group_by("person", "type", "short", "key")
    covering = fuller.agg(pl.col("probability").sum().round(6)).sort("probability", "key", descending=True)
    covered = covering.select("person", "type", key="short", covered=True).unique()
    covering = covering.join(covered, on=_FACT, how="left", maintain_order="left")
    # "Smith" beside two Smiths stays as it is, but a year goes to the likelier of two days in it.
    choices = pl.col("covered").is_null().sum().over("person", "type", "short")
    targets = (
        covering.filter(types_of_kind(fact_types, "date") | (choices <= 1))
        .unique(["person", "type", "short"], keep="first")
        .select("person", "type", key="short", fuller="key")
    )
    # A second step leads from a year through its month to the day.
    for _ in range(2):
        found = found.join(targets, on=_FACT, how="left", maintain_order="left")
        found = found.with_columns(key=pl.coalesce("fuller", "key")).drop("fuller")
    return found


def _one_relation_each(facts: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Someone read as both a parent and a child is whichever has more support."""
    relative = pl.col("type").is_in([name for name, known in fact_types.items() if known.converse])
    support = pl.col("support") * relative
    return facts.filter(~relative | (support == support.max().over("person", "key")))


def _with_conflicts(facts: pl.DataFrame, found: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Drop the misreadings among the values of single-valued types, and mark what still disagrees."""
    single = pl.col("type").is_in([name for name, known in fact_types.items() if known.single])
    probability, support, rivals = pl.col("probability"), pl.col("support"), ("person", "type")
    is_date = types_of_kind(fact_types, "date")
    detail = pl.when(is_date).then(pl.col("normalized").str.len_chars().fill_null(0) // 3).otherwise(0)
    contested = facts.select(*_FACT, "probability", "support", detail=detail).filter(
        single & (pl.len().over(rivals) > 1)
    )
    pages = contested.join(found.select(*_FACT, "document").unique(), on=_FACT)
    # A page that gives a day does not also mean another year, and a date without a year is no rival.
    detail = pl.col("detail")
    vaguer = detail < (detail * (probability >= DOUBTFUL)).max().over(*rivals, "document")
    outdone = (probability < DOUBTFUL) & (probability.max().over(rivals) >= ESTABLISHED)
    vague = (detail == 0) & (detail.max().over(rivals) > 0)
    misread = pages.with_columns(misread=vaguer | outdone | vague).filter(pl.col("misread").all().over(_FACT))
    pages = pages.join(misread, on=_FACT, how="anti").sort("support", "key", descending=True)
    # Two places on one page are a town and its country; two dates can only disagree.
    leads = pl.col("key") == pl.col("key").first().over(rivals)
    pages = pages.with_columns(leads=leads)
    pages = pages.with_columns(
        agrees=pl.col("leads") | (~is_date & pl.col("leads").any().over(*rivals, "document"))
    )
    disputed = pages.filter(~pl.col("agrees").any().over(_FACT)).select(*rivals, conflict=True).unique()
    facts = facts.join(misread, on=_FACT, how="anti").join(disputed, on=rivals, how="left")
    return facts.with_columns(
        pl.col("conflict").fill_null(False),
        unrivalled=probability,
        probability=probability * pl.when("conflict").then(support / support.sum().over(rivals)).otherwise(1),
    )
