"""Plain text and Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document
from bootstrap.corpus.lines import line_runs
from bootstrap.corpus.markup import BREAK, HEADING, MARKS, Page, Paragraph, link, paragraphs, plain

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n|\r\r")
_WRAP_COLUMNS = 132  # no editor or mailer wraps lines wider than this
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]*$")
_FRONT_MATTER = re.compile(r"---\r?\n(.*?\n)---\r?\n", re.DOTALL)


def text_paragraphs(document: Document) -> Iterator[list[Paragraph]]:
    """A text file's paragraphs, a run at a time."""
    rest = ""
    for _, run in line_runs(document):
        text = rest + run
        # The last paragraph may go on in the next run, unless it is already too long to be one.
        last = _BLANK_LINE.split(text[-limits.BLOCK_CHARACTERS // 2 :])
        rest = last[-1] if len(last) > 1 or len(last[0]) == len(text) else ""
        yield list(map(Paragraph, split_text(text[: len(text) - len(rest)])))
    yield list(map(Paragraph, split_text(rest)))


def split_text(text: str) -> list[str]:
    """Paragraphs end at blank lines, or at line ends where the text is not wrapped."""
    return [paragraph for piece in _BLANK_LINE.split(text) for paragraph in _unwrap(piece)]


def _unwrap(piece: str) -> list[str]:
    lines = [line for line in map(str.strip, piece.splitlines()) if line]
    if len(lines) < 2 or max(map(len, lines)) > _WRAP_COLUMNS:
        return lines
    # A page's worth of short lines that all end as sentences do is a list, with a record a line.
    if len(lines) > 20 and all(map(_SENTENCE_END.search, lines)):
        return lines
    return [" ".join(lines)]


def markdown_page(text: str, source: str, title: str) -> Page:
    """The prose of a Markdown page, without its front matter, code, tables and images."""
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := re.search(r"(?m)^title:(.+)", front[1]):
            title = named[1].strip().strip("\"'")
    pieces: list[str] = []
    in_table = False
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(MARKS.sub("", text)):
        if token.type in ("table_open", "table_close"):
            in_table = token.nesting > 0
        elif token.type == "heading_open":
            pieces.append(HEADING + token.tag[1])
        elif token.type == "html_block":
            from bootstrap.corpus.html import visible_text

            pieces.append(visible_text(token.content) + BREAK)
        elif token.type == "inline" and not in_table:
            start, target = 0, ""
            for child in token.children or ():
                if child.type == "link_open":
                    start, target = len(pieces), str(child.attrs["href"])
                elif child.type == "link_close":
                    pieces[start:] = [link(target, "".join(pieces[start:]))]
                elif child.type in ("text", "code_inline"):
                    pieces.append(child.content)
                elif child.type.endswith("break"):
                    pieces.append(" ")
            pieces.append(BREAK)
    marked = re.sub(r"\[\^\w+\]:?", "", "".join(pieces))  # footnote marks
    heading = re.match(f"{HEADING}1([^{BREAK}]+)", marked)
    return Page(plain(heading[1]) if heading else title, source, list(paragraphs(marked)))
