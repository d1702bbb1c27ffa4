"""Evidence as a .db file, to read, to keep or to give to the command line."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from mln.grounding.evidence import Evidence, spell_atoms
from mln.grounding.ground import read_worlds
from mln.grounding.world import Assumptions, World
from mln.language.program import Program


def database_text(program: Program, evidence: Evidence, query: tuple[str, ...]) -> str:
    (world,) = read_worlds(program, [evidence], Assumptions(query))
    return "".join(
        f"{line}\n" for name in program.declarations if name in world.listings for line in _lines(world, name)
    )


def _lines(world: World, name: str) -> Iterator[str]:
    listing = world.listings[name]
    declared = listing.declaration
    for atom, value in zip(
        spell_atoms(declared, listing.atoms.columns, world.vocabularies), listing.truth.tolist(), strict=True
    ):
        if declared.kind == "numeric":
            yield f"{value!r} = {atom}"
        else:
            yield {1.0: "", 0.0: "!"}.get(value, "?" if math.isnan(value) else f"{value!r} ") + atom
    # An empty table is closed, but a predicate that a file never mentions is summed out: one false atom closes it.
    is_plain = declared.kind == "predicate" and not (declared.exclusive or declared.where)
    if is_plain and not len(listing.atoms) and name not in world.assumptions.query:
        members = [world.members(type_name)[:1] for type_name in declared.types]
        if all(map(len, members)):
            codes = np.array(members, np.int32).reshape(len(members), 1)
            yield "!" + spell_atoms(declared, codes, world.vocabularies)[0]
