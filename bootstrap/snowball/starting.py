"""The model that a run starts from: an untrained one, or an earlier one (section 3.1 of the paper)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import mln
from bootstrap.fact_types import read_fact_types
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.model import JointModel
from bootstrap.joint.own_evidence import read_own_evidence
from bootstrap.joint.settings import Settings
from bootstrap.joint.storage import load_model
from bootstrap.settings import read_yaml
from mln.files import PathArgument


def starting_model(
    init: PathArgument | None = None,
    formulas: PathArgument | None = None,
    fact_types: PathArgument | None = None,
    evidence: Sequence[PathArgument] = (),
    config: PathArgument | None = None,
    rounds: int | None = None,
    seed: int | None = None,
) -> JointModel:
    """The files replace those parts of ``init``; a formula that ``init`` has too keeps its weights."""
    model = JointModel.untrained(formulas) if init is None else load_model(init)
    model = replace(
        model,
        network=mln.Model.load(formulas).with_weights_of(model.network)
        if init and formulas
        else model.network,
        fact_types=read_fact_types(fact_types) if fact_types else model.fact_types,
        settings=_settings(model.settings, config, rounds, seed),
        own_evidence={**model.own_evidence, **read_own_evidence(evidence)},
    )
    _ = model.evidence_predicates  # refuses a faulty formula file now, not after the corpus is tagged
    kind = model.network.predicates["Fact"].types[-1]
    return replace(model, network=model.network.with_domain(kind, kinds_of(model.fact_types)))


def _settings(
    earlier: Settings, config: PathArgument | None, rounds: int | None, seed: int | None
) -> Settings:
    """A model's weights go with its patterns' and learning's settings; the rest belong to one run."""
    merged = Settings.model_validate(earlier.model_dump(include={"patterns", "learning"})).model_dump()
    written = read_yaml(config, Settings).model_dump(exclude_unset=True) if config else {}
    for name, entry in written.items():
        merged[name] = merged[name] | entry if isinstance(entry, dict) else entry
    if rounds is not None:
        merged["loop"]["rounds"] = rounds
    if seed is not None:
        merged["seed"] = seed
    return Settings.model_validate(merged)
