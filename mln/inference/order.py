"""Connected components, and an elimination order for each that has a cheap one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import FactorGraph, Factors, buckets, indices, owners

MAX_SEPARATOR = 26  # Even over Boolean variables, a wider clique would take gigabytes.
FILL_ROOM = 1 << 24  # For the edges that elimination adds to one component, both ways.


class Schedule(NamedTuple):
    """A bucket tree (Dechter 1999). A *step* eliminates one variable; a component's steps are consecutive.

    A step's *clique* is its variable with its *separator*: the neighbours still left at that time.
    """

    component_start: np.ndarray  # component -> its first step; one more entry closes the last
    cost: (
        np.ndarray
    )  # component -> entries in all its cliques; inf if it is too wide, and then has no separators
    largest: np.ndarray  # component -> entries in its largest clique
    variable: np.ndarray  # step -> variable
    separator_start: np.ndarray  # step -> its first position in `separator`
    separator: np.ndarray  # variables
    child: np.ndarray  # step -> a step whose message it takes, or -1
    sibling: np.ndarray  # step -> the next step with the same parent, or -1
    factor_start: np.ndarray  # step -> its first position in `factor`
    factor: np.ndarray  # the factors whose first eliminated variable is the step's

    @property
    def component_of(self) -> np.ndarray:
        """Variable -> component."""
        component = indices(len(self.variable))
        component[self.variable] = owners(self.component_start)
        return component


class _Graph(NamedTuple):
    """One component's edges as linked lists, and its variables queued by degree."""

    head: np.ndarray  # variable -> its first link, or -1
    link: np.ndarray  # link -> neighbour, next link
    degree: np.ndarray  # variable -> neighbours left; -1 once eliminated
    queue: np.ndarray  # degree -> first variable, or -1
    chain: np.ndarray  # variable -> previous and next of its degree
    mark: np.ndarray  # variable -> the stamp of the last search that met it


def schedule(graph: FactorGraph, max_clique: float, max_cost: float) -> Schedule:
    """Greedy minimum degree, in time linear in the graph for bounded width. Clauses are ignored."""
    count, factors = graph.variable_count, graph.factors
    edge_start, edges = buckets(factors.variable, count)
    arity = np.diff(factors.start).astype(np.int64)
    room = int(arity @ arity) + min(FILL_ROOM, count * min(count, MAX_SEPARATOR**2))
    lists = _Graph(
        np.full(count, -1, np.int32),
        np.empty((room, 2), np.int32),
        np.zeros(count, np.int32),
        indices(MAX_SEPARATOR + 2),
        np.empty((count, 2), np.int32),
        np.full(count, -1, np.int64),
    )
    plan = Schedule(
        np.zeros(count + 1, np.int32),
        np.empty(count),
        np.empty(count),
        indices(count),
        np.zeros(count + 1, np.int32),
        indices(count * MAX_SEPARATOR),
        np.full(count, -1, np.int32),
        indices(count),
        indices(),
        indices(),
    )
    step_of, sizes = np.full(count, -1, np.int32), np.diff(graph.variables.start)
    incident = (edge_start, owners(factors.start)[edges])
    components = _order(plan, lists, factors, incident, sizes, step_of, float(max_clique), float(max_cost))
    first_step = (
        np.minimum.reduceat(step_of[factors.variable], factors.start[:-1]) if len(arity) else indices()
    )
    factor_start, factor = buckets(first_step, count)
    return plan._replace(
        component_start=plan.component_start[: components + 1],
        cost=plan.cost[:components],
        largest=plan.largest[:components],
        factor_start=factor_start,
        factor=factor,
    )


@inlined
def _connect(lists: _Graph, variable: int, neighbour: int, link: int) -> None:
    lists.link[link, 0], lists.link[link, 1] = neighbour, lists.head[variable]
    lists.head[variable] = link
    lists.degree[variable] += 1


@inlined
def _enqueue(lists: _Graph, variable: int) -> None:
    degree = min(lists.degree[variable], MAX_SEPARATOR + 1)
    following = lists.queue[degree]
    lists.chain[variable, 0], lists.chain[variable, 1], lists.queue[degree] = -1, following, variable
    if following >= 0:
        lists.chain[following, 0] = variable


@inlined
def _dequeue(lists: _Graph, variable: int) -> None:
    previous, following = lists.chain[variable, 0], lists.chain[variable, 1]
    if previous >= 0:
        lists.chain[previous, 1] = following
    else:
        lists.queue[min(lists.degree[variable], MAX_SEPARATOR + 1)] = following
    if following >= 0:
        lists.chain[following, 0] = previous


@inlined
def _make_clique(lists: _Graph, members: np.ndarray, links: int, stamp: int) -> int:
    """Join all members without reading the last one's list, the longest. Returns the next free link."""
    for position in range(len(members) - 1):
        variable, later, own_stamp = members[position], members[position + 1 :], stamp + position
        for other in later:
            lists.mark[other] = own_stamp
        missing, previous, link = len(later), -1, lists.head[variable]
        while link >= 0 and missing:
            neighbour, following = lists.link[link, 0], lists.link[link, 1]
            if lists.degree[neighbour] >= 0:
                previous = link
                if lists.mark[neighbour] == own_stamp:
                    lists.mark[neighbour], missing = -1, missing - 1
            elif previous >= 0:
                lists.link[previous, 1] = following
            else:
                lists.head[variable] = following
            link = following
        for other in later:
            if lists.mark[other] == own_stamp:
                _connect(lists, variable, other, links)
                _connect(lists, other, variable, links + 1)
                links += 2
    return links


@kernel
def _order(
    plan: Schedule,
    lists: _Graph,
    factors: Factors,
    incident: tuple[np.ndarray, np.ndarray],
    sizes: np.ndarray,
    step_of: np.ndarray,
    max_clique: float,
    max_cost: float,
) -> int:
    (edge_start, factor_at), order, separator, starts = (
        incident,
        plan.variable,
        plan.separator,
        plan.separator_start,
    )
    component = end = 0
    for seed in range(len(sizes)):
        if step_of[seed] >= 0:
            continue
        # A breadth-first search finds the component and links its edges.
        first = step = end
        order[end], step_of[seed], end, links = seed, end, end + 1, np.int64(0)
        lists.queue[:] = -1
        while step < end:
            variable = order[step]
            lists.mark[variable] = variable
            for factor in factor_at[edge_start[variable] : edge_start[variable + 1]]:
                for other in factors.variable[factors.start[factor] : factors.start[factor + 1]]:
                    if lists.mark[other] != variable:
                        lists.mark[other] = variable
                        _connect(lists, variable, other, links)
                        links += 1
                        if step_of[other] < 0:
                            order[end], step_of[other], end = other, end, end + 1
            _enqueue(lists, variable)
            step += 1

        cost = largest = 0.0
        for step in range(first, end):
            degree = 0
            while lists.queue[degree] < 0:
                degree += 1
            variable = lists.queue[degree]
            if degree > MAX_SEPARATOR or links + degree * degree > len(lists.link):
                cost = np.inf
                break
            _dequeue(lists, variable)
            lists.degree[variable] = -1
            displaced = order[step]
            order[step_of[variable]], step_of[displaced] = displaced, step_of[variable]
            order[step], step_of[variable], starts[step + 1] = variable, step, starts[step] + degree
            members, entries = separator[starts[step] : starts[step + 1]], float(sizes[variable])
            link, size = lists.head[variable], 0
            while size < degree:
                other, link = lists.link[link, 0], lists.link[link, 1]
                if lists.degree[other] >= 0:
                    _dequeue(lists, other)
                    lists.degree[other] -= 1
                    members[size], entries = other, entries * sizes[other]
                    if size and lists.degree[other] < lists.degree[members[size - 1]]:
                        members[size], members[size - 1] = members[size - 1], other
                    size += 1
            cost, largest = cost + entries, max(largest, entries)
            if entries > max_clique or cost > max_cost:
                cost = np.inf
                break
            links = _make_clique(lists, members, links, len(sizes) + step * MAX_SEPARATOR)
            for other in members:
                _enqueue(lists, other)

        for step in range(first, end):
            if cost == np.inf:
                starts[step + 1] = starts[step]
            parent = end
            for other in separator[starts[step] : starts[step + 1]]:
                parent = min(parent, step_of[other])
            if parent < end:
                plan.sibling[step], plan.child[parent] = plan.child[parent], step
        plan.cost[component], plan.largest[component] = cost, largest
        component += 1
        plan.component_start[component] = end
    return component
