"""Tiny random models, and their answers by listing every world. Shares no code with the engine.

A formula is a tuple: ("atom", name, *terms), ("=", a, b), ("!", f), ("^", f, g), ("v", f, g),
("=>", f, g), ("<=>", f, g), ("EXIST", variable, f) or ("FORALL", variable, f).
"""

import itertools
import random
from dataclasses import dataclass, field

import numpy as np

DOMAINS = {"thing": ["A", "B"], "kind": ["Red", "Green", "Blue"]}
TYPE_OF = {"x": "thing", "y": "thing", "z": "thing", "k": "kind", "m": "kind"}
PREDICATES = {
    "Link": ("thing", "thing"),
    "Mark": ("thing",),
    "Likes": ("thing", "kind"),
    "Hot": ("thing",),
    "Near": ("thing", "thing"),
    "Label": ("thing", "kind"),
    "Rain": (),
}
QUERY = ["Hot", "Near", "Label", "Rain"]
GUARDS = {"Label": [None, "Mark", "Likes"], "Near": [None, None, "Link"]}


def spell(atom):
    return f"{atom[0]}({','.join(atom[1:])})" if atom[1:] else atom[0]


def atoms_of(name):
    return [(name, *row) for row in itertools.product(*(DOMAINS[t] for t in PREDICATES[name]))]


def text_of(formula, names):
    operator, *parts = formula
    if operator == "atom":
        return spell((parts[0], *(names.get(term, term) for term in parts[1:])))
    if operator == "=":
        return f"({names.get(parts[0], parts[0])} = {names.get(parts[1], parts[1])})"
    if operator == "!":
        return "!" + text_of(parts[0], names)
    if operator in ("EXIST", "FORALL"):
        return f"({operator} {parts[0]} {text_of(parts[1], names | {parts[0]: parts[0]})})"
    return f"({text_of(parts[0], names)} {operator} {text_of(parts[1], names)})"


def free(formula):
    operator, *parts = formula
    if operator in ("atom", "="):
        return {term for term in parts if term in TYPE_OF}
    if operator in ("EXIST", "FORALL"):
        return free(parts[1]) - {parts[0]}
    return set().union(*map(free, parts))


def bindings(names):
    return [
        dict(zip(names, row, strict=True)) for row in itertools.product(*(DOMAINS[TYPE_OF[n]] for n in names))
    ]


def holds(formula, binding, truth):
    operator, *parts = formula
    if operator == "atom":
        return truth[(parts[0], *(binding.get(term, term) for term in parts[1:]))]
    if operator == "=":
        return np.bool_(binding.get(parts[0], parts[0]) == binding.get(parts[1], parts[1]))
    if operator in ("EXIST", "FORALL"):
        each = np.broadcast_arrays(*(holds(parts[1], binding | one, truth) for one in bindings([parts[0]])))
        return np.any(each, axis=0) if operator == "EXIST" else np.all(each, axis=0)
    a, b = holds(parts[0], binding, truth), holds(parts[-1], binding, truth) if parts[1:] else None
    return {
        "!": lambda: ~a,
        "^": lambda: a & b,
        "v": lambda: a | b,
        "=>": lambda: ~a | b,
        "<=>": lambda: a == b,
    }[operator]()


@dataclass
class Rule:
    formula: tuple
    plus: list  # the variables marked with +
    weights: dict | None  # their constants -> weight; None if the rule is hard
    scored: str | None = None  # the variable at which Score multiplies it

    def lines(self):
        def text(names):
            body = text_of(self.formula, names)
            return f"({body}) * Score({names.get(self.scored, self.scored)})" if self.scored else body

        if self.weights is None:
            return [text({}) + "."]
        head = [f"0 {text({name: '+' + name for name in self.plus})}"] if self.plus else []
        return head + [
            f"{w} {text(dict(zip(self.plus, key, strict=True)))}"
            for key, w in self.weights.items()
            if w or not key
        ]


@dataclass
class Problem:
    rules: list
    guards: dict
    facts: set  # the true atoms of the closed predicates
    scores: dict
    given: dict = field(default_factory=dict)  # query atom -> True, False, None (unknown) or a likelihood
    query = QUERY

    @property
    def text(self):
        lines = [f"{name} = {{{', '.join(values)}}}" for name, values in DOMAINS.items()]
        for name, types in PREDICATES.items():
            declaration = spell((name, *types)).replace("kind", "kind!" if name == "Label" else "kind")
            lines.append(declaration + (f" where {self.guards[name]}" if self.guards.get(name) else ""))
        return "\n".join(
            [*lines, "real Score(thing)", *(line for rule in self.rules for line in rule.lines())]
        )

    @property
    def evidence(self):
        tables = {name: [atom[1:] for atom in sorted(self.facts) if atom[0] == name] for name in PREDICATES}
        for atom, value in self.given.items():
            tables[atom[0]].append((*atom[1:], value))
        return tables | {"Score": list(self.scores.items())}

    def exists(self, atom):
        guard = self.guards.get(atom[0])
        return guard is None or (guard, *atom[1 : 1 + len(PREDICATES[guard])]) in self.facts

    def groups(self):
        """Each variable as its choices: the atom that is true, or None."""
        atoms = [atom for name in QUERY for atom in atoms_of(name) if self.exists(atom)]
        labels = [[atom for atom in atoms if atom[:2] == ("Label", thing)] for thing in DOMAINS["thing"]]
        return [[None, atom] for atom in atoms if atom[0] != "Label"] + [group for group in labels if group]

    def worlds(self):
        """Each atom's truth in every world, whatever is given of the query atoms."""
        groups = self.groups()
        choices = np.array(list(itertools.product(*(range(len(group)) for group in groups))))
        truth = {
            atom: np.full(len(choices), atom in self.facts) for name in PREDICATES for atom in atoms_of(name)
        }
        for column, group in zip(choices.T, groups, strict=True):
            truth |= {atom: column == number for number, atom in enumerate(group) if atom}
        return truth

    def features(self, truth):
        """Which worlds the hard rules allow, and each weight's count in every world."""
        possible, counts = np.ones(len(truth[("Rain",)]), bool), {}
        for number, rule in enumerate(self.rules):
            for binding in bindings(sorted(free(rule.formula))):
                value = holds(rule.formula, binding, truth)
                if rule.weights is None:
                    possible &= value
                    continue
                key = (number, tuple(binding[name] for name in rule.plus))
                scale = self.scores.get(binding[rule.scored], 0.0) if rule.scored else 1.0
                counts[key] = counts.get(key, np.zeros(len(possible))) + scale * value
        return possible, counts

    def log_weights(self, truth):
        possible, counts = self.features(truth)
        total = sum(self.rules[number].weights[key] * count for (number, key), count in counts.items())
        return np.where(possible, total, -np.inf)

    def posterior(self):
        """The worlds, and their log weights given the evidence."""
        truth = self.worlds()
        log_weights = self.log_weights(truth)
        for atom, value in self.given.items():
            if isinstance(value, bool):
                log_weights = np.where(truth[atom] == value, log_weights, -np.inf)
            elif value is not None:
                log_weights = log_weights + np.log(np.where(truth[atom], value, 1 - value))
        return truth, log_weights

    def open_atoms(self):
        groups = [g for g in self.groups() if not any(self.given.get(atom) is True for atom in g)]
        return [atom for group in groups for atom in group if atom and self.given.get(atom) is not False]

    def marginals(self):
        """By the atoms' spellings; None if no world is left."""
        truth, log_weights = self.posterior()
        if log_weights.max() == -np.inf:
            return None
        probability = np.exp(log_weights - np.logaddexp.reduce(log_weights))
        return {spell(atom): probability[truth[atom]].sum() for atom in self.open_atoms()}

    def objective(self, name):
        """With ``given`` as training data: the value, and its gradient by rule and constants."""
        truth = self.worlds()
        log_weights, (_, counts) = self.log_weights(truth), self.features(truth)
        observations = []
        for group in self.groups():
            said = {atom: self.given.get(atom, None if group[0] else False) for atom in group if atom}
            observations.append(np.all([(truth[a] == v) | (v is None) for a, v in said.items()], axis=0))

        def log_partition(kept):
            terms = np.where(np.all([np.ones(len(log_weights), bool), *kept], axis=0), log_weights, -np.inf)
            total = np.logaddexp.reduce(terms)
            return np.array([total, *(np.exp(terms - total) @ count for count in counts.values())])

        if log_weights[np.all(observations, axis=0)].max(initial=-np.inf) == -np.inf:
            return None
        without = (
            [[]]
            if name == "likelihood"
            else [observations[:i] + observations[i + 1 :] for i in range(len(observations))]
        )
        value, *gradient = sum(log_partition(observations) - log_partition(kept) for kept in without)
        return value, dict(zip(counts, gradient, strict=True))


def random_formula(rng, depth, quantifiers):
    if depth == 0 or rng.random() < 0.15:
        name = rng.choice([*PREDICATES, *QUERY[:3], "Label"])
        terms = [
            rng.choice({"thing": ["x", "x", "y", "y", "z", "A"], "kind": ["k", "k", "m", "Red"]}[t])
            for t in PREDICATES[name]
        ]
        return ("atom", name, *terms)
    operator = rng.choice(
        ["!", "^", "^", "v", "v", "=>", "=>", "<=>", "=", *["EXIST", "FORALL"] * quantifiers]
    )
    part = random_formula(rng, depth - 1, quantifiers)
    names = sorted(free(part))
    if operator == "!" or (operator in ("=", "EXIST", "FORALL") and not names):
        return ("!", part)
    if operator == "=":
        name = rng.choice(names)
        equality = (
            "=",
            name,
            rng.choice([n for n in names if TYPE_OF[n] == TYPE_OF[name]] + DOMAINS[TYPE_OF[name]][:1]),
        )
        return (rng.choice("^v"), rng.choice([equality, ("!", equality)]), part)
    if operator in ("EXIST", "FORALL"):
        return (operator, rng.choice(names), part)
    return (operator, part, random_formula(rng, depth - 1, quantifiers))


def random_problem(seed, hard=True, quantifiers=True, strength=1.0, unknown=0.75, soft=True):
    """``unknown`` is the share of query variables of which nothing is given."""
    rng, rules = random.Random(seed), []
    for _ in range(rng.randint(2, 6)):
        formula = random_formula(rng, rng.randint(1, 3), quantifiers and seed % 2)
        formula = ("!", formula) if formula[0] == "FORALL" else formula  # An outermost one would be dropped.
        names = sorted(free(formula))
        if hard and rng.random() < 0.12:
            rules.append(Rule(formula, [], None))
            continue
        plus = [name for name in names if rng.random() < 0.3]
        weights = {
            tuple(b.values()): round(rng.gauss(0, strength), 2) * (rng.random() < 0.8) for b in bindings(plus)
        }
        rules.append(Rule(formula, plus, weights, "x" if "x" in names and rng.random() < 0.15 else None))
    facts = {
        atom for name in PREDICATES if name not in QUERY for atom in atoms_of(name) if rng.random() < 0.6
    }
    scores = {thing: round(rng.gauss(0, 1), 2) for thing in DOMAINS["thing"] if rng.random() < 0.8}
    problem = Problem(rules, {name: rng.choice(guards) for name, guards in GUARDS.items()}, facts, scores)
    for group in problem.groups():
        atom = rng.choice([atom for atom in group if atom])
        values = [True, False] if len(group) > 1 else [True]
        problem.given[atom] = None if rng.random() < unknown else rng.choice(values + [0.8] * soft)
    return problem
