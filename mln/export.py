"""Evidence as a .db file, and weights as a frame."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mln.grounding.evidence import Evidence, spell_atoms
from mln.grounding.ground import read_worlds
from mln.grounding.world import Assumptions, World
from mln.language.constants import plain
from mln.language.program import Program

if TYPE_CHECKING:
    import polars as pl


def weights_frame(program: Program) -> pl.DataFrame:
    import polars as pl

    schema = pl.Schema(
        {"index": pl.Int64(), "formula": pl.String(), "constants": pl.List(pl.String), "weight": pl.Float64()}
    )
    frames = [pl.DataFrame(schema=schema)]
    for index, template in enumerate(program.templates):
        own = np.inf if template.hard else template.weight
        frames.append(pl.DataFrame([(index, template.text, [], own)], schema, orient="row"))
        codes, weights = template.instances.codes, template.instances.weights
        if len(weights):
            domains = (program.domains[template.typed.types[name]].keys for name in template.parameters)
            texts = (pl.Series([str(plain(key)) for key in keys]) for keys in domains)
            constants = pl.concat_list(
                [pl.lit(text[column]) for text, column in zip(texts, codes, strict=True)]
            )
            listed = pl.select(
                index=index, formula=pl.lit(template.text), constants=constants, weight=weights
            )
            frames.append(listed.cast(schema))
    return pl.concat(frames).filter(pl.col("weight") != 0)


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
    # A predicate that a file never mentions is summed out, so an empty table needs one false atom.
    is_plain = declared.kind == "predicate" and not (declared.exclusive or declared.where)
    if is_plain and not len(listing.atoms) and name not in world.assumptions.query:
        members = [world.members(type_name)[:1] for type_name in declared.types]
        if all(map(len, members)):
            codes = np.array(members, np.int32).reshape(len(members), 1)
            yield "!" + spell_atoms(declared, codes, world.vocabularies)[0]
