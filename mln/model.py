"""The public face of the engine: a model, which answers queries and learns."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from mln.errors import InputError
from mln.files import PathArgument, read_text, write_text
from mln.grounding.evidence import Evidence
from mln.grounding.frames import key_of
from mln.grounding.ground import Options, ground, read_worlds
from mln.grounding.network import Network
from mln.grounding.world import Assumptions
from mln.inference import dispatch
from mln.language.constants import NEEDLESS_QUOTES, plain
from mln.language.program import Program
from mln.language.reader import read_program
from mln.language.source import Source, read_source
from mln.language.syntax import Declaration
from mln.language.writer import Editor, copy_weights
from mln.learning.report import FitReport
from mln.learning.training import Learner
from mln.notes import inference_notes
from mln.queries import Names, Query, predicate_names, read_queries
from mln.results import Marginals

if TYPE_CHECKING:
    import polars as pl

MAX_ITERATIONS = 500
TOLERANCE = 1e-7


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
        return f"<Model {program.name}: {len(program.declarations)} predicates, {len(program.templates)} formulas>"

    @property
    def name(self) -> str:
        """Its path, or the name given to :meth:`parse`."""
        return self._program.name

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
        import polars as pl

        schema = {
            "index": pl.Int64,
            "formula": pl.String,
            "constants": pl.List(pl.String),
            "weight": pl.Float64,
        }
        frames, program = [pl.DataFrame(schema=schema)], self._program
        for index, template in enumerate(program.templates):
            own = [(index, template.text, [], np.inf if template.hard else template.weight)]
            frames.append(pl.DataFrame(own, schema, orient="row"))
            if len(template.instances.weights):
                domains = (self.constants(template.typed.types[name]) for name in template.parameters)
                columns = [
                    pl.Series(list(map(str, keys))).gather(codes)
                    for keys, codes in zip(domains, template.instances.codes, strict=True)
                ]
                constants = pl.concat_list([pl.lit(column) for column in columns])
                listed = pl.select(
                    index=index,
                    formula=pl.lit(template.text),
                    constants=constants,
                    weight=template.instances.weights,
                )
                frames.append(listed.cast(pl.Schema(schema)))
        return pl.concat(frames).filter(pl.col("weight") != 0)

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

    def _ground(
        self, evidence: Evidence, query: Names, open: Names, closed: Names, candidates: bool, **options: bool
    ) -> tuple[Network, dict[str, Query]]:
        program, queries = read_queries(self._program, query)
        asked = tuple(dict.fromkeys(name for one in queries.values() for name in one.opens))
        assumptions = _assumptions(program, asked, open, closed, candidates, False)
        worlds = read_worlds(program, [evidence], assumptions)
        return ground(program, worlds, Options(self._split_clauses, **options)), queries

    def infer(
        self,
        evidence: Evidence,
        query: Names,
        *,
        method: str = "auto",
        samples: int = 1000,
        seed: int = 0,
        open: Names = (),
        closed: Names = (),
        candidates: bool = False,
    ) -> Marginals:
        """Marginal probabilities of predicates, partly ground atoms or formulas.

        ``evidence`` is a .db path, a list of them, or a mapping from predicates to tables. ``open``
        and ``closed`` say whether a predicate's unlisted atoms are unknown or false. With
        ``candidates``, the listed atoms of the query predicates are the only open ones.
        """
        network, queries = self._ground(evidence, query, open, closed, candidates)
        estimate = dispatch.marginals(network, dispatch.Settings(method, samples, seed))
        return Marginals(network, queries, estimate, inference_notes(network))

    def training(
        self,
        worlds: Sequence[Evidence],
        query: Names,
        *,
        objective: str = "pseudo-likelihood",
        unit_clauses: bool = True,
        latent: Names = (),
        candidates: bool = False,
        world_weights: Sequence[float] | None = None,
        only_nonzero: bool = False,
    ) -> Training:
        """Ground the training worlds once, for any number of fits.

        ``latent`` predicates have their unlisted atoms summed out. ``world_weights`` scale each
        world's term. ``only_nonzero`` learns just the weights that are non-zero in the file.
        """
        program = self._program
        worlds = [worlds] if isinstance(worlds, str | os.PathLike | Mapping) else list(worlds)
        if not (asked := predicate_names(program, query, "query")):
            raise InputError("there is nothing to learn; name the predicates to predict", "query")
        assumptions = _assumptions(program, asked, latent, (), candidates, True)
        options = Options(self._split_clauses, only_listed=only_nonzero)
        unit_clauses = unit_clauses and not only_nonzero
        return Training(
            self, Learner(program, worlds, assumptions, options, objective, unit_clauses, world_weights)
        )

    def fit(
        self,
        worlds: Sequence[Evidence],
        query: Names,
        *,
        objective: str = "pseudo-likelihood",
        l1: float = 0.5,
        l2: float = 0.0,
        unit_clauses: bool = True,
        latent: Names = (),
        candidates: bool = False,
        world_weights: Sequence[float] | None = None,
        only_nonzero: bool = False,
        anchored: bool = False,
        max_iterations: int = MAX_ITERATIONS,
        tolerance: float = TOLERANCE,
        progress: Callable[[str], None] | None = None,
    ) -> Fit:
        """Learn weights: :meth:`training`, then :meth:`Training.fit`."""
        training = self.training(
            worlds,
            query,
            objective=objective,
            unit_clauses=unit_clauses,
            latent=latent,
            candidates=candidates,
            world_weights=world_weights,
            only_nonzero=only_nonzero,
        )
        return training.fit(
            l1, l2, anchored=anchored, max_iterations=max_iterations, tolerance=tolerance, progress=progress
        )


def _from_source(source: Source, name: str, split_clauses: bool) -> Model:
    return Model(read_program(source, name), split_clauses)


def _assumptions(
    program: Program, query: tuple[str, ...], open: Names, closed: Names, candidates: bool, training: bool
) -> Assumptions:
    opened = frozenset(predicate_names(program, open, "latent" if training else "open"))
    shut = frozenset(predicate_names(program, closed, "closed"))
    if opened & shut:
        raise InputError(f"{min(opened & shut)} is given as both open and closed; choose one")
    return Assumptions(query, opened, shut, candidates, training)


@dataclass(frozen=True)
class Fit:
    model: Model
    report: FitReport


class Training:
    """Training worlds, ground once."""

    def __init__(self, model: Model, learner: Learner) -> None:
        self._model, self._learner = model, learner
        self._last: np.ndarray | None = None

    def fit(
        self,
        l1: float = 0.5,
        l2: float = 0.0,
        *,
        anchored: bool = False,
        warm_start: bool = False,
        max_iterations: int = MAX_ITERATIONS,
        tolerance: float = TOLERANCE,
        progress: Callable[[str], None] | None = None,
    ) -> Fit:
        """Maximise the objective less ``l1 * sum |w| + l2 / 2 * sum w^2``, from the file's weights.

        ``anchored`` centres both penalties on the file's weights, and ``warm_start`` starts from the
        previous fit's. It stops when five iterations gain less than ``tolerance`` of the objective.
        """
        start = self._last if warm_start else None
        self._last, report = self._learner.fit(
            l1, l2, anchored, max_iterations, tolerance, start, progress or _ignore
        )
        return Fit(self._model._edited(self._learner.source(self._last)), report)


def _ignore(detail: str) -> None:
    pass
