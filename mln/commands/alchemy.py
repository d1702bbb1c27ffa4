"""Alchemy's flags, rewritten as ours before the command line is parsed."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from mln.errors import InputError

ALL_PREDICATES = "*"
SHORT_OPTIONS = ("-i", "-e", "-q", "-r", "-t", "-o", "-h")
SAME = {
    "-ne": ["--query"],
    "-cw": ["--closed"],
    "-ow": ["--open"],
    "-ms": ["--method", "mcsat"],
    "-p": ["--method", "gibbs"],
    "-bp": ["--method", "bp"],
    "-m": [],  # infer becomes map
    "-a": ["--all-atoms"],
    "-g": ["--objective", "pseudo-likelihood"],
    "-d": ["--objective", "likelihood"],
    "-maxSteps": ["--samples"],
    "-seed": ["--seed"],
    "-queryEvidence": ["--candidates"],
    "-multipleDatabases": ["--separate-worlds"],
    "-noAddUnitClauses": ["--no-unit-clauses"],
}
INSTEAD = {
    r"-f": "list the atoms after -q, or list them in the evidence and add --candidates",
    r"-simtp|-numRuns|-numSwap|-subInterval": "use --method mcsat",
    r"-lazy.*|-memLimit|-withEM": "drop it: grounding is always sparse, and `?` atoms are summed out",
    r"-maxSeconds|-mws.*|-tries|-targetWt|-hard|-heuristic|-tabuLength": "use --time-limit",
    r"-.*[mM]inSteps|-burn.*|-numChains|-gamma|-epsilon.*|-frac.*|-ss.*|-sa.*|-numSolutions": "use --samples",
    r"-[dg]?(NumIter|MaxIter)": "use --max-iterations",
    r"-gConvThresh|-d[A-Z].*|-cg.*|-amw.*": "drop it, or use --tolerance: the optimiser needs no tuning",
    r"-noPrior": "use --l1 0 --l2 0",
    r"-priorMean": "use --anchored, which centres the penalty on the weights in the file",
    r"-gNoEqualPredWt": "drop it: all atoms already count alike",
    r"-infer": "drop it, or use --samples",
    r"-func": "give the functions' values in the evidence, as in B = f(A)",
    r"-lifted|-useHC|-useCT|-conv.*": "use --method bp",
}
PENALTY_NOTE = (
    "the default penalty here is --l1 0.5, where Alchemy has a Gaussian prior (standard deviation"
    " 100 with -g, 2 with -d); -priorStdDev S gives that prior"
)
HELP = f"Alchemy's flags work too: {' '.join(SAME)} -priorStdDev."


class Translation(NamedTuple):
    arguments: list[str]
    notes: list[str]


def translate(arguments: list[str]) -> Translation:
    rewritten, notes, flags = [], [], set()
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            rewritten += [argument, *remaining]
        elif argument in SHORT_OPTIONS[:-1]:
            rewritten += [argument, *[value for value in [next(remaining, None)] if value is not None]]
        elif argument == "-priorStdDev":
            rewritten += ["--l2", repr(_precision(next(remaining, "")))]
        elif argument in SAME:
            rewritten += SAME[argument]
        elif re.fullmatch(r"-[A-Za-z]\w*", argument) and argument not in SHORT_OPTIONS:
            advice = next(
                (text for pattern, text in INSTEAD.items() if re.fullmatch(pattern, argument)), None
            )
            raise InputError(f"there is no option {argument}; {advice or 'use one that --help lists'}")
        else:
            rewritten.append(argument)
        flags.add(argument.partition("=")[0])
    if flags & {"-m", "-a"} and rewritten[:1] == ["infer"]:
        rewritten[0] = "map"
    if "-priorStdDev" in flags and "--l1" not in flags:
        rewritten += ["--l1", "0"]
    if "-g" in flags and not flags & {"-ne", "-q", "--query"}:
        rewritten += ["--query", ALL_PREDICATES]
    if flags & {"-g", "-d"}:
        notes.append(PENALTY_NOTE)
    return Translation(rewritten, notes)


def _precision(deviation: str) -> float:
    try:
        value = float(deviation)
    except ValueError:
        value = math.nan
    if not 1e-100 < value < 1e100:
        raise InputError(f"-priorStdDev {deviation} is not a standard deviation; give a number above 0")
    return 1 / value**2
