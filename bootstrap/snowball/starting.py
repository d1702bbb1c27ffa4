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
    settings = read_yaml(config, Settings) if config else Settings()
    if rounds is not None:
        settings = settings.model_copy(update={"loop": settings.loop.model_copy(update={"rounds": rounds})})
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    model = JointModel.untrained(formulas) if init is None else load_model(init)
    network = model.network
    if init is not None and formulas:
        network = mln.Model.load(formulas).with_weights_of(network)
    types = read_fact_types(fact_types) if fact_types else model.fact_types
    own_evidence = {**model.own_evidence, **read_own_evidence(evidence)}
    model = replace(model, network=network, fact_types=types, settings=settings, own_evidence=own_evidence)
    kind = network.predicates["Fact"].types[-1] if model.evidence_predicates else ""
    return replace(model, network=network.with_domain(kind, kinds_of(types)))
