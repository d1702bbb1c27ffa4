"""What is known of people: the seeds' facts, and those that the loop has promoted."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from bootstrap.corpus.seeds import Seed
from bootstrap.fact_types import FactTypes
from bootstrap.snowball.keywords import KEYWORDS
from bootstrap.snowball.values import for_distinct, with_forms, with_keys
from bootstrap.text.names import name_key, parse_name
from bootstrap.text.wordlists import SHORT_FORMS

# A fact has a row for each of its spellings.
FACTS = pl.Schema(
    {
        "entity": pl.Int64,
        "type": pl.String,
        "value": pl.String,
        "correct": pl.Boolean,
        "exact": pl.Boolean,  # false for a place that only encloses the value
        "only_in": pl.String,  # the id of the block that a correction is about
        "seeded": pl.Boolean,  # false if the loop promoted it
    }
)


def identity_of(name: str) -> str:
    """What the spellings of a name usually share. Namesakes share it too; their facts tell them apart.

    >>> identity_of("Bill Gates"), identity_of("William H. Gates (businessman)")
    ('william gates', 'william gates')
    """
    words, _, suffix, seat = parse_name(name)
    if len(words) < 2:
        return name_key(name)
    return " ".join(filter(None, (SHORT_FORMS.get(words[0], words[0]), words[-1], suffix, *seat)))


@dataclass(frozen=True)
class Knowledge:
    """An entity is one real person. The seeds are the first entities, in order."""

    entities: pl.DataFrame  # entity, identity
    facts: pl.DataFrame  # FACTS
    fact_types: FactTypes
    keywords: pl.DataFrame = field(default_factory=KEYWORDS.to_frame)  # that the facts have revealed

    @classmethod
    def of_seeds(cls, seeds: Sequence[Seed], fact_types: FactTypes) -> Knowledge:
        rows = [
            (entity, fact.type, value, fact.correct, exact, None if fact.correct else fact.block, True)
            for entity, seed in enumerate(seeds)
            for fact in seed.facts
            if fact.type in fact_types
            for values, exact in (((fact.value, *fact.aliases), True), (fact.within * fact.correct, False))
            for value in values
        ]
        names = pl.Series("identity", [seed.person for seed in seeds], pl.String)
        entities = (
            for_distinct(names, identity_of).to_frame().with_row_index("entity").cast({"entity": pl.Int64})
        )
        return cls(entities, pl.DataFrame(rows, FACTS, orient="row"), fact_types)

    def only(self, entities: Set[int]) -> Knowledge:
        wanted = pl.col("entity").is_in(list(entities))
        return Knowledge(self.entities.filter(wanted), self.facts.filter(wanted), self.fact_types)

    def extended(self, promoted: pl.DataFrame) -> Knowledge:
        """With the facts (``identity``, ``type``, ``value``) that a round has promoted."""
        new = promoted.select("identity").unique(maintain_order=True)
        new = new.filter(~pl.col("identity").is_in(self.entities["identity"].implode()))
        new = new.with_row_index("entity", len(self.entities)).cast({"entity": pl.Int64})
        entities = pl.concat([self.entities, new])
        facts = promoted.join(entities, on="identity", maintain_order="left").with_columns(
            correct=True, exact=True, only_in=None, seeded=False
        )
        return Knowledge(
            entities, pl.concat([self.facts, facts.select(FACTS.names()).cast(FACTS)]), self.fact_types
        )

    @property
    def is_single(self) -> pl.Expr:
        """Whether the column ``type`` names a single-valued type."""
        return pl.col("type").is_in([name for name, fact_type in self.fact_types.items() if fact_type.single])

    @cached_property
    def keys(self) -> pl.DataFrame:
        """The facts with their keys, as any kind of phrase that their type allows."""
        kinds = pl.DataFrame(
            [(name, kind) for name, fact_type in self.fact_types.items() for kind in fact_type.values],
            {"type": pl.String, "kind": pl.String},
            orient="row",
        )
        # Places may be tagged as people, but are not to be compared as if they had forenames.
        is_place = (pl.col("kind") == "place").any().over("type")
        kinds = kinds.filter(~(is_place & (pl.col("kind") == "person")))
        keyed = with_keys(with_forms(self.facts.join(kinds, on="type", maintain_order="left")))
        return (
            keyed.drop("kind")
            .unique(maintain_order=True)
            .rename({"value": "known_value", "form": "known_form"})
        )
