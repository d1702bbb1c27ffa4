"""Which ground formulas moved an atom's probability, and by how much.

A ground formula's *effect* is the atom's probability less what it would be without that one formula,
everything else kept. Formulas further away act through those that mention the atom's variable.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.graph import Potentials, owners
from mln.grounding.ground import Grounder
from mln.grounding.network import Network
from mln.grounding.templates import Batch, ground_text
from mln.grounding.weights import TableBlock
from mln.inference import dispatch
from mln.inference.exact import Elimination
from mln.language.constants import Key, plain, spell, spell_atom

EXACT_BUDGET = 3e8  # Clique entries over all the reruns: a few seconds.
MILD = 100.0  # A larger log weight may leave a marginal of 0, from which dividing recovers nothing.
NEGLIGIBLE = 1e-12  # A change of log odds that is only rounding error.


class Reason(NamedTuple):
    formula: str  # with its constants
    line: int | None
    constants: list[str]  # of the + variables
    weight: float  # times its numeric function; inf for a hard formula
    effect: float  # on the probability
    log_odds: float  # the effect on the log odds


class Explanation(NamedTuple):
    atom: str
    probability: float
    reasons: list[Reason]  # largest change in log odds first
    is_exact: bool  # otherwise neighbours are taken as independent, at their estimated marginals


class _Grounding(NamedTuple):
    batch: Batch
    row: int
    table: TableBlock  # its own, shared with no other grounding


def explain(
    grounder: Grounder, predicate: str, arguments: list[Key], settings: dispatch.Settings
) -> Explanation:
    """``grounder`` must keep every variable, and have no template yet."""
    text = spell_atom(predicate, [spell(key) for key in arguments])
    variable, local_state = _locate(grounder, predicate, arguments, text)
    for template in grounder.templates:
        grounder.add(template)
    near = list(_isolate(grounder, variable))
    network = grounder.finish()
    states = slice(*network.graph.variables.start[variable : variable + 2])

    elimination = Elimination(network.graph, len(network.tables))
    component = elimination.component_of[variable]
    rerun_count = sum(not _can_divide(network, grounding, variable) for grounding in near)
    is_exact = bool(elimination.plan.cost[component] * (1 + rerun_count) <= EXACT_BUDGET)
    elimination.is_cheap &= np.arange(len(elimination.is_cheap)) == component
    if is_exact:
        values, probability, _ = elimination.run(network.potentials())
        if values[component] == -np.inf:
            raise network.contradiction(np.flatnonzero(elimination.component_of == component))
    else:
        probability = dispatch.marginals(network, settings, with_auxiliaries=True).probability

    reasons, marginal = [], probability[states]
    for grounding in near:
        if is_exact and not _can_divide(network, grounding, variable):
            without = elimination.run(_without(network, grounding.table)).mass[states]
        else:
            without = _divide_out(network, grounding, variable, probability)
        with np.errstate(divide="ignore", invalid="ignore"):
            change = _log_odds(marginal, local_state) - _log_odds(without, local_state)
        if abs(change) > NEGLIGIBLE:
            reasons.append(
                _reason(network, grounding, float(marginal[local_state] - without[local_state]), change)
            )
    reasons.sort(key=lambda reason: -abs(reason.log_odds))
    return Explanation(text, float(marginal[local_state]), reasons, is_exact)


def _locate(grounder: Grounder, predicate: str, arguments: list[Key], text: str) -> tuple[int, int]:
    """The atom's variable, and which of its states the atom is."""
    atoms = grounder.worlds[0].atoms.get(predicate)
    if atoms is None:
        raise InputError(f"{predicate} is evidence, so nothing moves {text}; add {predicate} to the query")
    codes, states = atoms.open_atoms
    wanted = [
        grounder.vocabularies[name].find(key)
        for name, key in zip(atoms.declaration.types, arguments, strict=True)
    ]
    found = states[(codes == np.array(wanted, np.int32)[:, None]).all(axis=0)]
    if not len(found):
        raise InputError(
            f"{text} does not exist, or the evidence settles it; choose an atom that infer lists"
        )
    local = int(atoms.variables.start.searchsorted(found[0], side="right")) - 1
    return atoms.first_variable + local, int(found[0] - atoms.variables.start[local])


def _isolate(grounder: Grounder, variable: int) -> Iterator[_Grounding]:
    """Give each grounding that mentions the variable a table of its own, which can then be blanked."""
    is_reached = np.zeros(grounder.auxiliaries.first + grounder.auxiliaries.count, bool)
    is_reached[variable] = True
    for clauses in grounder.auxiliaries.definitions:  # Each starts with the variable that it defines.
        is_reached[clauses.variable[clauses.start[owners(clauses.start)[is_reached[clauses.variable]]]]] = (
            True
        )
    for (batch, offsets), shared in zip(grounder.batches, list(grounder.tables), strict=True):
        if batch.literals is not None:
            rows = np.unique(batch.literals.owner[is_reached[batch.literals.signal >> 32]])
        else:
            assert batch.slots is not None
            rows = np.flatnonzero((batch.slots == variable).any(axis=0))
        for row in rows.tolist():
            number = [(offsets[row] - shared.start) // shared.size]
            offsets[row] = start = grounder.tables[-1].end
            own = shared._replace(start=start, row=shared.row[number], selection=shared.selection[number])
            if grounder.blocks[own.weights].values[own.row[0], 0]:
                grounder.tables.append(own)
                yield _Grounding(batch, row, own)
            else:
                offsets[row] = shared.start + number[0] * shared.size


def _can_divide(network: Network, grounding: _Grounding, variable: int) -> bool:
    """Whether it is a mild factor of the variable alone, which dividing takes out exactly."""
    batch, row, table = grounding
    if batch.slots is None or any(0 <= slot != variable for slot in batch.slots[:, row]):
        return False
    return bool(np.abs(network.tables[table.start : table.end] * _scale(grounding)).max() < MILD)


def _scale(grounding: _Grounding) -> float:
    return 1.0 if grounding.batch.scale is None else grounding.batch.scale[grounding.row]


def _without(network: Network, table: TableBlock) -> Potentials:
    tables = network.tables.copy()
    tables[table.start : table.end] = 0
    return network.potentials(tables)


def _divide_out(
    network: Network, grounding: _Grounding, variable: int, probability: np.ndarray
) -> np.ndarray:
    """The variable's marginal over the factor's mean, with the other variables independent at theirs."""
    (batch, row, block), (start, value) = grounding, network.graph.variables
    log_table = network.tables[block.start : block.end] * _scale(grounding)
    table = np.exp(log_table - log_table.max())

    def states(other: int) -> slice:
        return slice(start[other], start[other + 1])

    if batch.literals is not None:
        fails = {variable: np.ones(len(value[states(variable)]))}
        for signal in batch.literals.signal[batch.literals.owner == row].tolist():
            is_false = (value[states(signal >> 32)] == (signal >> 1 & 0x7FFFFFFF)) == bool(signal & 1)
            fails[signal >> 32] = fails.get(signal >> 32, 1.0) * is_false
        own = fails.pop(variable) * np.prod(
            [probability[states(other)] @ mask for other, mask in fails.items()]
        )
        message = own * table[0] + (1 - own) * table[1]
    else:
        assert batch.slots is not None
        slots = batch.slots[:, row].tolist()
        scope = list(dict.fromkeys([variable, *(slot for slot in slots if slot >= 0)]))
        grids = dict(zip(scope, np.ix_(*(value[states(other)] for other in scope)), strict=True))
        message = table.reshape(batch.shape)[tuple(grids.get(slot, -1 - slot) for slot in slots)]
        for other in reversed(scope[1:]):
            message = message @ probability[states(other)]
    # A state that the factor alone rules out leaves no trace in the marginal; count it as even odds.
    without = np.divide(probability[states(variable)], message, out=np.ones(len(message)), where=message > 0)
    return without / without.sum()


def _log_odds(marginal: np.ndarray, state: int) -> float:
    return float(np.log(marginal[state]) - np.log(np.delete(marginal, state).sum()))


def _reason(network: Network, grounding: _Grounding, effect: float, log_odds: float) -> Reason:
    batch, row, table = grounding
    template, vocabularies = batch.template, network.vocabularies
    weight = np.inf if template.hard else network.weights.blocks[table.weights].values[table.row[0], 0]
    keys = [
        vocabularies[template.typed.types[name]].keys(batch.rows.columns[name][[row]])[0]
        for name in template.parameters
    ]
    text = ground_text(template, batch.rows, row, vocabularies)
    return Reason(
        text,
        template.place.line,
        [str(plain(key)) for key in keys],
        float(weight * _scale(grounding)),
        effect,
        log_odds,
    )
