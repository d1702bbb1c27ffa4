"""The joint model: a Markov logic network, the fact types that it knows, and how to apply it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

import mln
from bootstrap.fact_types import FORMULAS, FactTypes, read_fact_types
from bootstrap.joint.candidates import NO_FACT, kinds_of
from bootstrap.joint.evidence import BUILDERS, PATTERN_PREDICATES, Evidence, OwnEvidence
from bootstrap.joint.reading import Reading
from bootstrap.joint.scorer import Scorer
from bootstrap.joint.settings import Settings
from bootstrap.joint.vocabulary import Vocabulary
from bootstrap.text import annotate
from bootstrap.text.annotations import Annotations
from bootstrap.text.dates import normalize_date
from mln.files import PathArgument

QUERY = ["Fact", "BioBlock"]
THRESHOLD = 0.5


class Marginals(NamedTuple):
    """Probabilities, with people, phrases and blocks numbered as in the reading."""

    facts: pl.DataFrame  # person, phrase, block, kind, probability
    bio: pl.DataFrame  # person, block, probability


class Summary(NamedTuple):
    """The rows of facts.jsonl and blocks.jsonl."""

    facts: pl.DataFrame
    blocks: pl.DataFrame


@dataclass(frozen=True)
class JointModel:
    network: mln.Model
    fact_types: FactTypes
    settings: Settings = field(default_factory=Settings)
    scorer: Scorer | None = None
    own_evidence: OwnEvidence = field(default_factory=dict)

    @classmethod
    def untrained(
        cls,
        formulas: PathArgument | None = None,
        fact_types: FactTypes | None = None,
        settings: Settings | None = None,
    ) -> JointModel:
        network = mln.Model.load(formulas or FORMULAS / "biosnowball.mln")
        return cls(network, fact_types or read_fact_types(), settings or Settings())

    def summarize(
        self, blocks: pl.DataFrame | Sequence[str], threshold: float = THRESHOLD, seed: int = 0
    ) -> Summary:
        """Facts and biography blocks from texts, or a frame of ``id``, ``text`` and perhaps ``person``."""
        blocks = as_blocks(blocks)
        reading = self.read(annotate_blocks(blocks))
        return summary_of(reading, self.infer(reading, seed), blocks["id"], threshold)

    def read(self, text: Annotations, everyone: bool = False) -> Reading:
        reading = Reading.of(text, self.fact_types, everyone)
        if self.scorer and "Score" in self.network.used_predicates:
            return self.scorer.apply(reading, self.settings.patterns.prune_below)
        return reading

    def infer(self, reading: Reading, seed: int = 0) -> Marginals:
        """``seed`` matters only if edited formulas make the network too wide for exact inference."""
        result = self.network.infer(self.tables(reading), query=QUERY, seed=seed)
        facts, bio = result["Fact"], result["BioBlock"]
        facts.columns = ["person", "phrase", "block", "kind", "probability"]
        bio.columns = ["person", "block", "probability"]
        return Marginals(facts.with_columns(pl.col("kind").cast(pl.Enum(kinds_of(self.fact_types)))), bio)

    def tables(
        self, reading: Reading, vocabularies: Mapping[str, Vocabulary] | None = None
    ) -> dict[str, pl.DataFrame]:
        """The evidence for the network, by predicate."""
        own = {name: source for name, source in self.own_evidence.items() if name in self.evidence_predicates}
        built_in = [name for name in self.evidence_predicates if name not in own]
        tables = Evidence(reading).tables(built_in, vocabularies or self.vocabularies)
        return tables | {
            name: source(reading) if callable(source) else source for name, source in own.items()
        }

    @cached_property
    def evidence_predicates(self) -> list[str]:
        for name in QUERY:
            if name not in self.network.predicates:
                raise mln.InputError(
                    f"{name} is not declared; copy its line from biosnowball.mln", self.network.name
                )
        names = sorted(set(self.network.used_predicates) - set(QUERY))
        for name in names:
            if name not in (*BUILDERS, *PATTERN_PREDICATES, *self.own_evidence):
                raise mln.InputError(
                    f"nothing supplies the predicate {name}; pass its table or function with --evidence",
                    self.network.name,
                )
        return names

    @cached_property
    def vocabularies(self) -> dict[str, Vocabulary]:
        """For each predicate of patterns, those that the network mentions."""
        return {
            name: Vocabulary(self.network.constants(self.network.predicates[name].types[-1]))
            for name in PATTERN_PREDICATES
            if name in self.evidence_predicates
        }


def as_blocks(blocks: pl.DataFrame | Sequence[str]) -> pl.DataFrame:
    if not isinstance(blocks, pl.DataFrame):
        blocks = pl.DataFrame({"text": [blocks] if isinstance(blocks, str) else blocks}, {"text": pl.String})
    return blocks if "id" in blocks.columns else blocks.with_row_index("id").cast({"id": pl.String})


def annotate_blocks(blocks: pl.DataFrame) -> Annotations:
    persons = blocks["person"].to_list() if "person" in blocks.columns else None
    return annotate(blocks["text"].to_list(), persons)


def facts_of(marginals: Marginals, threshold: float) -> pl.DataFrame:
    """The marginals that become facts, in the order of facts.jsonl."""
    found = marginals.facts.filter(pl.col("probability") >= threshold, pl.col("kind") != NO_FACT)
    return found.sort("person", "phrase", "kind")


def summary_of(
    reading: Reading, marginals: Marginals, ids: pl.Series, threshold: float = THRESHOLD
) -> Summary:
    names, texts = reading.people["name"], reading.text.texts
    found = facts_of(marginals, threshold)
    phrases = reading.phrases(found["phrase"].to_numpy())
    normalized = [
        # What follows a date can hold its era, as in "384–322 BC".
        normalize_date(value, texts[block][end : end + 20]) if kind == "date" else " ".join(value.split())
        for _, block, _, end, kind, value in phrases.iter_rows()
    ]
    facts = {
        "person": names.gather(found["person"]),
        "type": found["kind"].cast(pl.String),
        "value": phrases["value"],
        "normalized": pl.Series(normalized, dtype=pl.String),
        "probability": found["probability"].round(6),
        "block": ids.gather(found["block"]),
        "start": phrases["start"],
        "end": phrases["end"],
    }
    bio = marginals.bio.sort("person")
    blocks = {
        "person": names.gather(bio["person"]),
        "block": ids.gather(bio["block"]),
        "probability": bio["probability"].round(6),
    }
    return Summary(pl.DataFrame(facts), pl.DataFrame(blocks))
