"""The public face of the engine: a model, which answers queries and learns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

from mln.analysis.explain import Explanation, Reason, explain
from mln.analysis.graphs import markov_network
from mln.analysis.scores import Scores
from mln.analysis.validation import Fold, cross_validate
from mln.errors import InputError
from mln.export import database_text, weights_frame
from mln.files import PathArgument, read_text, write_text
from mln.fitting import Fit, Learning, Training, learner_for, silently
from mln.grounding.evidence import Evidence
from mln.grounding.frames import key_of
from mln.grounding.ground import Grounder, Options, read_worlds
from mln.grounding.network import Network
from mln.inference import dispatch
from mln.language.constants import NEEDLESS_QUOTES, plain
from mln.language.program import Program
from mln.language.reader import read_program
from mln.language.source import Source, read_source
from mln.language.syntax import Declaration
from mln.language.writer import Editor, copy_weights
from mln.learning.training import MAX_ITERATIONS, TOLERANCE, Penalty
from mln.notes import inference_notes, model_notes
from mln.queries import (
    Names,
    Query,
    Reading,
    add_scores,
    assumptions_for,
    predicate_names,
    read_ground_atom,
    read_queries,
)
from mln.results import Marginals, MostProbable

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl


class Model:
    """Declarations and weighted formulas. A model never changes: edits and fits return a new one.

    >>> model = Model.parse("Rain\\nWet\\n2 Rain => Wet")
    >>> round(model.infer({"Rain": [()]}, "Wet").probabilities()["Wet"], 4)
    0.8808
    """

    def __init__(self, program: Program, split_clauses: bool = False) -> None:
        self._program, self._split_clauses = program, split_clauses

    @classmethod
    def parse(cls, text: str, name: str = "model", *, split_clauses: bool = False) -> Model:
        """``name`` is cited in messages. ``split_clauses`` gives weights Alchemy's reading."""
        return cls(read_program(read_source(text, name), name), split_clauses)

    @classmethod
    def load(cls, path: PathArgument, *, split_clauses: bool = False) -> Model:
        return cls.parse(read_text(path), str(path), split_clauses=split_clauses)

    def save(self, path: PathArgument) -> None:
        write_text(path, self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        """Travels to other processes as its text."""
        return _from_source, (self._program.source, self._program.name, self._split_clauses)

    def __repr__(self) -> str:
        program = self._program
        return f"<Model {program.name}: {len(program.templates)} formulas>"

    @property
    def name(self) -> str:
        """Its path, or the name given to :meth:`parse`."""
        return self._program.name

    @property
    def files(self) -> list[str]:
        """Its own file and those that it includes."""
        return list(dict.fromkeys(file for file, _ in self._program.source.origins))

    @property
    def text(self) -> str:
        """The file, with the files that it includes written out."""
        return self._program.source.text

    @property
    def predicates(self) -> Mapping[str, Declaration]:
        """Every declaration, functions included."""
        return MappingProxyType(self._program.declarations)

    @property
    def used_predicates(self) -> frozenset[str]:
        """The names that occur in a formula or a ``where``."""
        return self._program.used

    @property
    def formulas(self) -> list[str]:
        """Each formula's text; the instance lines of a ``+`` formula count as part of it."""
        return [template.text for template in self._program.templates]

    def constants(self, type_name: str) -> list[Any]:
        """The constants of a type that the file mentions, in order of first mention."""
        domains = self._program.domains
        return list(map(plain, domains[type_name].keys)) if type_name in domains else []

    def weights(self) -> pl.DataFrame:
        """The non-zero weights: ``index`` in :attr:`formulas`, ``formula``, the ``constants`` of its
        ``+`` variables, and ``weight``, which is infinite for a hard formula."""
        return weights_frame(self._program)

    def _edited(self, source: Source) -> Model:
        return _from_source(source, self._program.name, self._split_clauses)

    def with_domain(self, type_name: str, values: Iterable[str | int]) -> Model:
        """The model with these constants declared, beside any that the type has."""
        if not re.fullmatch(r"\w[\w'-]*", type_name):
            raise InputError(f"{type_name!r} cannot name a type; use letters, digits and _")
        known = self._program.domains[type_name].codes if type_name in self._program.domains else {}
        editor = Editor(self._program)
        quoted = ((key, f"{NEEDLESS_QUOTES}{key}") for key in map(key_of, values))
        editor.declare(
            type_name, [other if key not in known and other in known else key for key, other in quoted]
        )
        return self._edited(editor.source()) if editor.after else self

    def with_formulas(self, *statements: str) -> Model:
        """The model with more lines at its end: formulas or declarations."""
        source, added = self._program.source, Source.of("\n".join(statements), "added lines")
        return self._edited(Source(source.lines + added.lines, source.origins + added.origins))

    def without_formula(self, index: int) -> Model:
        """The model without ``formulas[index]`` and its instance lines."""
        editor, template = Editor(self._program), self._program.templates[index]
        for line in (
            *range(template.statement.first, template.statement.last + 1),
            *template.instances.lines.tolist(),
        ):
            editor.remove(line)
        siblings = [
            t for t in self._program.templates if t.statement is template.statement and t is not template
        ]
        editor.insert(template.statement.last, [sibling.line for sibling in siblings])
        return self._edited(editor.source())

    def with_weights_of(self, other: Model) -> Model:
        """The model with the other's weights and instance lines for each formula that both have."""
        return self._edited(copy_weights(self._program, other._program))

    def _grounder(
        self, evidence: Evidence, query: Names, every_variable: bool, reading: Reading
    ) -> tuple[Grounder, dict[str, Query]]:
        program, queries = read_queries(self._program, query)
        worlds = read_worlds(program, [evidence], assumptions_for(program, queries, **reading))
        return Grounder(program, worlds, Options(self._split_clauses, every_variable=every_variable)), queries

    def _ground(
        self, evidence: Evidence, query: Names, open: Names = (), closed: Names = (), candidates: bool = False
    ) -> tuple[Network, dict[str, Query]]:
        grounder, queries = self._grounder(
            evidence, query, False, Reading(open=open, closed=closed, candidates=candidates)
        )
        return grounder.run(), queries

    @cached_property
    def _own_notes(self) -> list[str]:
        return model_notes(self._program, self._split_clauses)

    def _notes(self, network: Network) -> list[str]:
        return inference_notes(network) + self._own_notes

    def infer(
        self,
        evidence: Evidence,
        query: Names,
        *,
        method: str = "auto",
        samples: int = 1000,
        seed: int = 0,
        time_limit: float = dispatch.Settings().time_limit,
        scores: Mapping[str, Callable[[pl.DataFrame], Any]] | None = None,
        **reading: Unpack[Reading],
    ) -> Marginals:
        """Marginal probabilities of predicates, partly ground atoms or formulas.

        ``evidence`` is a .db path, a list of them, or a mapping from predicates to tables. Each of
        ``scores`` takes a frame of a predicate's open atoms, and returns what to add to their log odds.
        """
        network, queries = self._ground(evidence, query, **reading)
        for predicate, scorer in (scores or {}).items():
            add_scores(network, predicate, scorer)
        estimate = dispatch.marginals(network, dispatch.Settings(method, samples, seed, time_limit))
        return Marginals(network, queries, estimate, self._notes(network))

    def map(
        self,
        evidence: Evidence,
        query: Names,
        *,
        time_limit: float = dispatch.Settings().time_limit,
        seed: int = 0,
        **reading: Unpack[Reading],
    ) -> MostProbable:
        """The most probable world, which says whether it is proven ``optimal``, and else its ``gap``.

        Open predicates outside the query are maximised over too. ``time_limit`` is in seconds.
        """
        network, queries = self._ground(evidence, query, **reading)
        settings = dispatch.Settings(seed=seed, time_limit=time_limit)
        return MostProbable(network, queries, dispatch.most_probable(network, settings), self._notes(network))

    def explanation(
        self,
        evidence: Evidence,
        query: Names,
        atom: str | Sequence[str | int],
        *,
        samples: int = 1000,
        seed: int = 0,
        **reading: Unpack[Reading],
    ) -> Explanation:
        """An atom's probability, and how much each ground formula that mentions its variable moved it.

        The atom is ``"Smokes(Bob)"`` or ``("Smokes", "Bob")``.
        """
        grounder, _ = self._grounder(evidence, query, True, reading)
        return explain(
            grounder, *read_ground_atom(self._program, atom), dispatch.Settings("auto", samples, seed)
        )

    def explain(
        self, evidence: Evidence, query: Names, atom: str | Sequence[str | int], **options: Any
    ) -> pl.DataFrame:
        """The reasons of :meth:`explanation` as a frame, largest first: the ground ``formula``, its ``line``,
        ``constants`` and ``weight``, and its ``effect`` on the probability and on the ``log_odds``."""
        import polars as pl

        dtypes = (pl.String, pl.Int64, pl.List(pl.String), pl.Float64, pl.Float64, pl.Float64)
        reasons = self.explanation(evidence, query, atom, **options).reasons
        return pl.DataFrame(
            list(map(tuple, reasons)), list(zip(Reason._fields, dtypes, strict=True)), orient="row"
        )

    def graph(self, evidence: Evidence, query: Names, **reading: Unpack[Reading]) -> nx.Graph:
        """The ground network: variables as nodes, and between neighbours an edge with its ``formulas``."""
        return markov_network(self._ground(evidence, query, **reading)[0])

    def training(self, worlds: Sequence[Evidence], query: Names, **learning: Unpack[Learning]) -> Training:
        """Ground the training worlds once, for any number of fits."""
        return Training(
            learner_for(self._program, self._split_clauses, worlds, query, learning), self._edited
        )

    def fit(
        self,
        worlds: Sequence[Evidence],
        query: Names,
        *,
        l1: float = 0.5,
        l2: float = 0.0,
        anchored: bool = False,
        max_iterations: int = MAX_ITERATIONS,
        tolerance: float = TOLERANCE,
        seed: int = 0,
        progress: Callable[[str], None] | None = None,
        **learning: Unpack[Learning],
    ) -> Fit:
        """Learn weights: :meth:`training`, then :meth:`Training.fit`."""
        training = self.training(worlds, query, **learning)
        return training.fit(
            l1,
            l2,
            anchored=anchored,
            max_iterations=max_iterations,
            tolerance=tolerance,
            seed=seed,
            progress=progress,
        )

    def cross_validate(
        self,
        worlds: Sequence[Evidence],
        query: Names,
        *,
        l1: Sequence[float] = (0.5,),
        l2: Sequence[float] = (0.0,),
        method: str = "auto",
        samples: int = 1000,
        seed: int = 0,
        progress: Callable[[str], None] | None = None,
        **learning: Unpack[Learning],
    ) -> pl.DataFrame:
        """Hold out each world in turn: a row of scores for each pair of penalties and each ``world``."""
        import polars as pl

        if "world_weights" in learning:
            raise InputError("cross-validation weighs all worlds alike; drop world_weights")
        folds = cross_validate(
            lambda others: learner_for(self._program, self._split_clauses, others, query, learning),
            worlds,
            [Penalty(float(one), float(other)) for one in l1 for other in l2],
            dispatch.Settings(method, samples, seed),
            progress or silently,
        )
        return pl.DataFrame(
            [(*fold[:-1], *fold.scores) for fold in folds],
            [*Fold._fields[:-1], *Scores._fields],
            orient="row",
        )


def _from_source(source: Source, name: str, split_clauses: bool) -> Model:
    return Model(read_program(source, name), split_clauses)


def write_db(model: Model, evidence: Evidence, path: PathArgument, query: Names = ()) -> None:
    """Write evidence as a .db file that gives the same answers.

    An empty table gets one false atom, which closes it, unless its predicate is in ``query``.
    """
    write_text(path, database_text(model._program, evidence, predicate_names(model._program, query, "query")))
