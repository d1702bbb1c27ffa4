"""The settings of a training run. A model folder keeps the ones that made it."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Patterns(Section):
    minimum_count: int = Field(default=2, ge=1)
    keyword_minimum_count: int = Field(default=3, ge=1)  # the paper's MIN_OCCUR
    # Where a model has a scoring network, facts that it finds less likely than this are not considered.
    prune_below: float = Field(default=0.003, ge=0, lt=1)


class Learning(Section):
    objective: Literal["pseudo-likelihood", "likelihood"] = "likelihood"
    l1: float = Field(default=0.5, ge=0)
    l2: float = Field(default=0.5, ge=0)
    refit: bool = False  # whether to fit the patterns that L1 kept once more, by likelihood with L2 alone
    iterations: int = Field(default=60, ge=1)


class Supervision(Section):
    # Infoboxes are incomplete, so only this share of the phrases that match nothing count as "no fact".
    negative_share: float = Field(default=0.5, ge=0, le=1)
    keyword_facts: bool = True  # whether "her brother Tom" is a fact even if no seed lists it
    blocks_per_seed: int = Field(default=12, ge=1)
    # Of the seeds' own blocks, and again of the corpus's. This is what sets training's time and memory.
    most_blocks: int = Field(default=4000, ge=1)
    # What becomes of a block that may or may not be a person's biography.
    unknown_bio: Literal["latent", "dropped"] = "latent"


class Loop(Section):
    rounds: int = Field(default=4, ge=0)
    # What one block must give a fact, or a biography block.
    confidence: float = Field(default=0.85, gt=0, le=1)
    agreed_confidence: float = Field(default=0.6, gt=0, le=1)  # enough for a fact that two documents state
    facts_per_type: int = Field(default=60, ge=1)  # promoted in one round
    # A fact that the previous round found this likely is never taught as "no fact".
    doubt: float = Field(default=0.4, ge=0, le=1)
    # How far consistency, or F1 on a dev file, may fall below its best before the loop stops.
    tolerance: float = Field(default=0.1, ge=0, le=1)


class Settings(Section):
    seed: int = Field(default=0, ge=0)
    patterns: Patterns = Patterns()
    learning: Learning = Learning()
    supervision: Supervision = Supervision()
    loop: Loop = Loop()
