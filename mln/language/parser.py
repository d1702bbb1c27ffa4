"""Statements to parse trees, and the statements that declare things."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedToken

from mln.language.constants import QUOTED, Key, is_constant_name, read_constant
from mln.language.source import Statement
from mln.language.syntax import Declaration, Place

MAX_DEPTH = 100  # Of a parse tree; the passes over formulas are recursive.
MAX_FORMULA_LENGTH = 100_000
MAX_RANGE = 10_000_000
MAX_ARITY = 30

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
    return Lark(grammar, parser="lalr", start=["formula", "declaration", "domain"])


def parse(statement: Statement, rule: str, start: int = 0, end: int | None = None) -> Tree:
    """Parse part of a statement. Tokens keep their positions in the whole statement."""
    text = " " * start + statement.text[start:end]
    if rule != "domain" and len(text) > MAX_FORMULA_LENGTH:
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


def constant_of(statement: Statement, node: Tree | Token) -> Key:
    """The constant at a name, a string or a negative number."""
    spelling = str(node) if isinstance(node, Token) else f"-{node.children[0]}"
    try:
        key = read_constant(spelling)
    except ValueError:
        message = f"{spelling[:80]} has an escape that JSON lacks; write a backslash as \\\\"
        raise place_of(statement, node).error(message) from None
    if not (isinstance(key, int) or spelling[0] == '"' or is_constant_name(spelling)):
        message = f'{spelling[:80]} is not a constant; start it with a capital or write "{spelling[:80]}"'
        raise place_of(statement, node).error(message)
    return key


def parse_domain(statement: Statement) -> tuple[str, list[Key]]:
    """``kind = {A, B}`` or ``day = {1,...,7}``."""
    name, *members = parse(statement, "domain").children
    keys: list[Key] = []
    for index, member in enumerate(members):
        if member != "...":
            keys.append(constant_of(statement, member))
            continue
        following = members[index + 1 : index + 2]
        low = keys[-1] if keys else None
        high = constant_of(statement, following[0]) if following and following != ["..."] else None
        if not (isinstance(low, int) and isinstance(high, int) and low <= high):
            raise place_of(statement, member).error("a range needs rising integers; write {1,...,20}")
        if len(keys) + high - low > MAX_RANGE:
            raise place_of(statement, member).error(f"more than {MAX_RANGE:,} values; narrow the range")
        keys.extend(range(low + 1, high))
    return str(name), keys


def parse_declaration(statement: Statement) -> Declaration:
    star, result, name, slots, where = parse(statement, "declaration").children
    marked = [slot.children for slot in slots.children] if slots else []
    types = tuple(str(type_name) for type_name, _ in marked)
    exclusive = tuple(position for position, (_, bang) in enumerate(marked) if bang)
    place = statement.place
    if len(types) > MAX_ARITY:
        raise place.error(f"more than {MAX_ARITY} arguments; split the predicate")
    if result is None:
        return Declaration(str(name), types, "predicate", exclusive, where and str(where), bool(star), place)
    if star or where or exclusive:
        raise place.error(f"the function {name} cannot have *, ! or where; remove it")
    if result == "real":
        return Declaration(str(name), types, "numeric", place=place)
    return Declaration(str(name), (*types, str(result)), "function", place=place)
