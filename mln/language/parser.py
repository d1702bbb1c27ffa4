"""Statements to parse trees, and the statements that declare things."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedToken

from mln.language.constants import ANY_CONSTANT, QUOTED, Key, checked_constant
from mln.language.source import Statement
from mln.language.syntax import Declaration, Place

MAX_DEPTH = 100  # Of a parse tree; the passes over formulas are recursive.
MAX_FORMULA_LENGTH = 100_000
MAX_RANGE = 10_000_000
MAX_ARITY = 30

_MEMBER = re.compile(rf"\s*+({ANY_CONSTANT}|\.\.\.)\s*+(?:,|(?=}}))")
_HINTS = {
    "&": "write ^ for 'and'",
    "|": "write v for 'or'",
    "~": "write ! for 'not'",
    "¬": "write ! for 'not'",
    "∧": "write ^ for 'and'",
    "∨": "write v for 'or'",
    "V": "write 'or' as a small v",
    ">": "write => for 'implies'",
    '"': "close the quotation on the same line",
    "'": "put constants in double quotes",
    "#": "start comments with //",
    ";": "write one statement a line, with commas between arguments",
    ",": "write ^ for 'and', and weights with a decimal point",
    ".": "a full stop only ends a hard formula; put constants that hold one in double quotes",
    ")": "check the brackets",
}


@cache
def _parser() -> Lark:
    grammar = files("mln.language").joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["formula", "declaration"])


def parse(statement: Statement, rule: str, start: int = 0, end: int | None = None) -> Tree:
    """Parse part of a statement. Tokens keep their positions in the whole statement."""
    text = " " * start + statement.text[start:end]
    if len(text) > MAX_FORMULA_LENGTH:
        raise statement.place.error(f"longer than {MAX_FORMULA_LENGTH:,} characters; split the formula")
    try:
        tree = _parser().parse(text, start=rule)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        found = error.char if isinstance(error, UnexpectedCharacters) else str(error.token)
        if not found:
            bare = re.sub(QUOTED, "", text)
            lack = "a closing bracket" if bare.count("(") > bare.count(")") else "its end"
            raise statement.at(len(text.rstrip())).error(f"the {rule} lacks {lack}; complete it") from None
        hint = _HINTS.get(found, "look for a missing bracket, comma or connective before it")
        raise statement.at(error.pos_in_stream or 0).error(f"unexpected {found[:40]!r}; {hint}") from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
        if not level:
            return tree
    raise statement.place.error(f"nested more than {MAX_DEPTH} deep; simplify the formula")


def place_of(statement: Statement, node: Tree | Token) -> Place:
    token = node if isinstance(node, Token) else next(node.scan_values(lambda v: isinstance(v, Token)))
    return statement.at(token.start_pos or 0)


def constant_at(statement: Statement, spelling: str, position: int) -> Key:
    try:
        return checked_constant(spelling)
    except ValueError as error:
        raise statement.at(position).error(str(error)) from None


def parse_domain(statement: Statement) -> tuple[str, list[Key]]:
    """``kind = {A, B}`` or ``day = {1,...,7}``. It may be too long for the grammar to read quickly."""
    text = statement.text
    keys: list[Key] = []
    name, position = text.partition("=")[0].strip(), text.index("{") + 1
    range_at = None
    while member := _MEMBER.match(text, position):
        position = member.end()
        if member[1] == "...":
            range_at = member.start(1)
            continue
        key = constant_at(statement, member[1], member.start(1))
        if range_at is not None:
            low = keys[-1] if keys else None
            if not (isinstance(low, int) and isinstance(key, int) and low <= key):
                break
            if len(keys) + key - low > MAX_RANGE:
                raise statement.at(range_at).error(f"more than {MAX_RANGE:,} values; narrow the range")
            keys.extend(range(low + 1, key))
        keys.append(key)
        range_at = None
    if range_at is not None:
        raise statement.at(range_at).error("a range needs rising integers; write it as {1,...,20}")
    if (rest := text[position:].lstrip()) != "}":
        advice = 'list constants with commas between braces, as in {A, "b c"}, and end the line there'
        raise statement.at(len(text) - len(rest)).error(f"the domain {name} is malformed; {advice}")
    return name, keys


def parse_declaration(statement: Statement) -> Declaration:
    star, result, name, slots, where = parse(statement, "declaration").children
    marked = [slot.children for slot in slots.children] if slots else []
    types = tuple(str(type_name) for type_name, _ in marked)
    exclusive = tuple(position for position, (_, bang) in enumerate(marked) if bang)
    place = statement.place
    if len(types) > MAX_ARITY:
        raise place.error(f"more than {MAX_ARITY} arguments; split the predicate")
    if result is None:
        return Declaration(
            str(name), types, "predicate", exclusive, str(where) if where else None, bool(star), place
        )
    if star or where or exclusive:
        raise place.error(f"the function {name} cannot have *, ! or where; remove it")
    if result == "real":
        return Declaration(str(name), types, "numeric", place=place)
    return Declaration(str(name), (*types, str(result)), "function", place=place)
