"""The ground network as a NetworkX graph, to draw or to study."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from mln.grounding.limits import require_room, row_limit
from mln.grounding.network import Network
from mln.language.syntax import Place

if TYPE_CHECKING:
    import networkx as nx

ROWS_PER_EDGE = 4  # An edge's Python objects take the memory of this many groundings.


def markov_network(network: Network) -> nx.Graph:
    """A node for each variable, and an edge, with its ``formulas``, where two share a ground formula."""
    import networkx as nx

    parts = (network.graph.factors, network.graph.clauses)
    pair_count = sum(float((np.diff(part.start).astype(float) ** 2).sum()) / 2 for part in parts)
    size = pair_count + network.graph.variable_count
    require_room(
        size, row_limit() // ROWS_PER_EDGE, "the graph", "nodes and edges", Place(network.program.name)
    )
    names = network.variable_names(np.arange(network.graph.variable_count))
    graph = nx.Graph()
    graph.add_nodes_from(names, predicate="")
    for predicate, atoms in network.worlds[0].atoms.items():
        count = len(atoms.variables.start) - 1
        graph.add_nodes_from(names[atoms.first_variable : atoms.first_variable + count], predicate=predicate)
    for part in parts:
        scopes = np.split(part.variable, part.start[1:-1])
        for scope, template in zip(scopes, network.weights.templates_at(part.offset), strict=False):
            for one, other in combinations(dict.fromkeys(scope.tolist()), 2):
                formulas = graph.get_edge_data(names[one], names[other], {}).get("formulas", [])
                added = [template.text] if template and template.text not in formulas else []
                graph.add_edge(names[one], names[other], formulas=formulas + added)
    return graph
