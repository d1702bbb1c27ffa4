"""What each observation's term of the pseudo-likelihood depends on."""

from __future__ import annotations

import numpy as np

from mln.grounding.graph import Clauses, FactorGraph, Factors, buckets, owners, ranges
from mln.grounding.limits import require_room, row_limit
from mln.grounding.network import Network, WeightMap
from mln.grounding.subgraph import Selection
from mln.language.syntax import Place


def is_near(graph: FactorGraph, is_marked: np.ndarray) -> np.ndarray:
    """The marked variables, and those that share a factor or clause with one."""
    near = is_marked.copy()
    for part in (graph.factors, graph.clauses) if is_marked.any() else ():
        if len(part.offset):
            has_mark = np.logical_or.reduceat(is_marked[part.variable], part.start[:-1])
            near[part.variable[has_mark.repeat(np.diff(part.start))]] = True
    return near


def touches_hard(graph: FactorGraph, weights: WeightMap) -> np.ndarray:
    """The variables of hard factors, and of clauses, which are eliminated as hard factors."""
    factors, touches = graph.factors, np.zeros(graph.variable_count, bool)
    touches[graph.clauses.variable] = True
    for block in weights.tables:
        if weights.blocks[block.weights].template.hard:
            is_hard = (factors.offset >= block.start) & (factors.offset < block.end)
            touches[factors.variable[is_hard.repeat(np.diff(factors.start))]] = True
    return touches


def _adjacent_clusters(part: Factors | Clauses, cluster_of: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
    """Pairs ``variable << 32 | cluster``. The free variables of one factor lie in one cluster."""
    if not len(part.offset):
        return np.empty(0, np.int64)
    cluster = np.maximum.reduceat(cluster_of[part.variable], part.start[:-1])[owners(part.start)]
    is_pair = (cluster >= 0) & is_wanted[part.variable]
    return part.variable[is_pair].astype(np.int64) << 32 | cluster[is_pair]


def one_by_one(
    network: Network, observed: np.ndarray, is_free: np.ndarray, importance: np.ndarray
) -> Selection:
    """For each observation, two copies of it with the latent clusters next to it: kept, and released."""
    graph, free = network.graph, np.flatnonzero(is_free)
    cluster_of = np.full(graph.variable_count, -1, np.int32)
    cluster_of[free] = _clusters(graph, is_free)[free]
    is_wanted = np.zeros(graph.variable_count, bool)
    is_wanted[observed] = True
    own = observed[is_free[observed]]
    pairs = [_adjacent_clusters(part, cluster_of, is_wanted) for part in (graph.factors, graph.clauses)]
    unique = np.unique(np.concatenate([*pairs, own.astype(np.int64) << 32 | cluster_of[own]]))
    centre, cluster = unique >> 32, unique & 0xFFFFFFFF
    start, order = buckets(cluster_of[free], graph.variable_count)
    sizes = np.diff(start)[cluster]
    require_room(
        2 * sizes.sum(dtype=np.int64),
        row_limit() // 4,
        "the pseudo-likelihood",
        "copies of latent variables",
        Place(network.program.name),
    )
    fixed = observed[~is_free[observed]]
    member = np.concatenate([fixed, free[order[ranges(start[cluster], sizes)]]])
    centre = np.concatenate([fixed, centre.repeat(sizes)])
    by_centre = centre.argsort(kind="stable")
    member, centre = member[by_centre].astype(np.int32), centre[by_centre].astype(np.int32)
    return Selection(
        np.tile(member, 2),
        np.concatenate([centre, centre + graph.variable_count]),
        np.concatenate([np.zeros(len(member), bool), member == centre]),
        np.concatenate([importance[centre], -importance[centre]]),
    )


def _clusters(graph: FactorGraph, is_free: np.ndarray) -> np.ndarray:
    """A label for each variable, shared by the free ones that a path of free ones connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = []
    for part in (graph.factors, graph.clauses):
        kept = is_free[part.variable]
        variable, owner = part.variable[kept], owners(part.start)[kept]
        ends.append(np.stack([variable[:-1], variable[1:]])[:, owner[:-1] == owner[1:]])
    edges = np.concatenate(ends, axis=1)
    matrix = coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(len(is_free), len(is_free)))
    return connected_components(matrix, directed=False)[1]
