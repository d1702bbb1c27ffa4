"""What a user should be told about how their evidence was read."""

from __future__ import annotations

import difflib

from mln.grounding.network import Network
from mln.language.clauses import splitting_matters
from mln.language.constants import spell
from mln.language.program import Program, Template
from mln.language.reader import WEIGHT

MAX_NAMED = 20


def inference_notes(network: Network) -> list[str]:
    world, notes = network.worlds[0], []
    if unmentioned := [name for name in world.atoms if world.is_summed_out(name)]:
        names = ", ".join(unmentioned)
        notes.append(
            f"summed out, as the evidence never mentions them: {names}; --closed makes them false instead"
        )
    for name, atoms in world.atoms.items():
        declared = atoms.declaration
        is_closed = not world.is_open(name) and name not in world.assumptions.query
        if declared.exclusive and is_closed and len(atoms.variables.value):
            notes.append(
                f"summed out: the {len(atoms.variables.start) - 1:,} `!` groups of {name} with no true atom"
            )
    for type_name in sorted(network.program.kind_types):
        vocabulary = network.vocabularies[type_name]
        if vocabulary.added and vocabulary.domain.codes:
            new, known = (
                [spell(key) for key in vocabulary.added[:5]],
                list(map(spell, vocabulary.domain.keys[:1000])),
            )
            near = difflib.get_close_matches(new[0], known, n=1, cutoff=0.4)
            advice = f"did you mean {near[0]}?" if near else "check the spelling"
            notes.append(f"warning: the model never mentions the {type_name} {', '.join(new)}; {advice}")
    return notes


def _listed(templates: list[Template]) -> str:
    named = ", ".join(f"`{template.text}` ({template.place})" for template in templates[:MAX_NAMED])
    return named + f" and {len(templates) - MAX_NAMED} more" * (len(templates) > MAX_NAMED)


def splitting_notes(templates: list[Template]) -> list[str]:
    """Name the formulas that Alchemy would read differently."""
    listed = _listed([template for template in templates if splitting_matters(template)])
    return [
        f"Alchemy would share the weight among the clauses of {listed}; --split-clauses reads them so"
    ] * bool(listed)


def model_notes(program: Program, split_clauses: bool) -> list[str]:
    """What inference should say of the model, whatever the evidence."""
    weighted = [template for template in program.templates if not template.is_weightless]
    unweighted = [
        one for one in program.templates if one.is_weightless and not WEIGHT.match(one.statement.text)
    ]
    notes = [f"ignored, for want of a weight: {_listed(unweighted)}; write one, or run learn"] * bool(
        unweighted
    )
    return notes + ([] if split_clauses else splitting_notes(weighted))
