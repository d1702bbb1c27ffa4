"""A graph arranged for changing one variable at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import kernel
from mln.grounding.graph import buckets, indices, owners, starts
from mln.inference.scopes import Scopes, list_entries

HARD, STRONG, MILD = TIERS = range(3)
TIER_COUNT = len(TIERS)
STRONG_WEIGHT = 3.0  # One such factor makes a single change twenty times rarer.


class Lists(NamedTuple):
    start: np.ndarray  # key -> its first position; one more entry closes the last key
    factor: np.ndarray


class Products(NamedTuple):
    """Soft factors of two or three two-state variables, as polynomials in "is in its second state".

    Each variable has a row for each of its factors, so a change reads one stretch of memory. That
    is ten times faster than looking up the tables.
    """

    start: np.ndarray  # variable -> its first row
    others: np.ndarray  # row -> second states a and b of the other variables; b is a spare state in a pair
    weight: np.ndarray  # row -> coefficients of the variable times a, times b, and times both
    linear: np.ndarray  # state -> its unary potential, with the polynomials' terms of degree one


class Layout(NamedTuple):
    scopes: Scopes
    owner: np.ndarray  # state -> variable
    tiers: Lists  # tier -> its factors
    incident: Lists  # variable * TIER_COUNT + tier -> its factors of that tier
    products: Products
    is_general: np.ndarray  # factor -> whether it is soft and not among the products
    general: Lists  # variable -> those factors


def tiers_of(scopes: Scopes) -> np.ndarray:
    low, high = scopes.extremes()
    return np.where(low == -np.inf, HARD, np.where(high >= low + STRONG_WEIGHT, STRONG, MILD)).astype(
        np.int32
    )


def arrange(scopes: Scopes) -> Layout:
    factors, sizes = scopes.factors, np.diff(scopes.variables.start)
    tier = tiers_of(scopes)
    arity = np.diff(factors.start)
    is_product = (tier != HARD) & (arity <= 3)
    is_product[scopes.first_clause :] = False
    factor_of = owners(factors.start)
    if (sizes != 2).any():
        is_product[factor_of[(sizes != 2)[factors.variable]]] = False
    is_general = (tier != HARD) & ~is_product

    variable = factors.variable
    if scopes.first_clause < len(tier):  # A clause may name a variable more than once.
        is_new = (np.diff(variable, prepend=-1) != 0) | (np.diff(factor_of, prepend=-1) != 0)
        variable, factor_of = variable[is_new], factor_of[is_new]
    start, order = buckets(variable * np.int32(TIER_COUNT) + tier[factor_of], TIER_COUNT * len(sizes))
    incident = Lists(start, factor_of[order])
    edges = np.flatnonzero(is_general[factor_of])
    start, order = buckets(variable[edges], len(sizes))
    general = Lists(start, factor_of[edges[order]])

    rows = np.diff(incident.start).reshape(-1, TIER_COUNT)[:, STRONG:].sum(axis=1) - np.diff(general.start)
    start = starts(rows)
    products = Products(
        start, np.empty((start[-1], 2), np.uint32), np.empty((start[-1], 3)), np.append(scopes.unary, 0.0)
    )
    _expand(scopes, is_product, products, start.copy(), indices(8), np.empty(8))
    owner = owners(scopes.variables.start)
    return Layout(scopes, owner, Lists(*buckets(tier, TIER_COUNT)), incident, products, is_general, general)


@kernel
def _expand(
    scopes: Scopes,
    is_product: np.ndarray,
    products: Products,
    next_row: np.ndarray,
    entries: np.ndarray,
    terms: np.ndarray,
) -> None:
    """The Moebius transform of each table gives its polynomial: bit i of a term's number is edge i."""
    factors, start = scopes.factors, scopes.variables.start
    for factor, scale in enumerate(factors.scale):
        if not is_product[factor]:
            continue
        count = list_entries(scopes.variables, factors, factor, entries)
        for term in range(8):
            terms[term] = scale * scopes.tables[np.uint32(entries[term & (count - 1)])]
        for bit in (1, 2, 4):
            for term in range(8):
                if term & bit:
                    terms[term] -= terms[term ^ bit]
        scope = factors.variable[factors.start[factor] : factors.start[factor + 1]]
        third = start[scope[2]] + 1 if len(scope) == 3 else len(scopes.unary)
        states = (start[scope[0]] + 1, start[scope[1]] + 1, third)
        for own, variable in enumerate(scope):
            a, b, row = 1 if own == 0 else 0, 1 if own == 2 else 2, np.uint32(next_row[variable])
            next_row[variable] += 1
            products.linear[states[own]] += terms[1 << own]
            products.others[row, 0], products.others[row, 1] = states[a], states[b]
            products.weight[row, 0] = terms[1 << own | 1 << a]
            products.weight[row, 1] = terms[1 << own | 1 << b]
            products.weight[row, 2] = terms[7]
