"""Whom a name stands for: within its page, and among the spellings of other pages."""

from __future__ import annotations

from typing import Literal, cast

import polars as pl

from bootstrap.profiles.records import BIOGRAPHICAL
from bootstrap.text.names import name_key, parse_name, same_person
from bootstrap.text.wordlists import GENERATIONS, PARTICLES, SHORT_FORMS

PARTS = ("key", "family", "forename", "middle", "suffix")
# How many names back a lone word may find its full name, for one source can hold many unrelated texts.
LOOK_BACK = 150
LONGEST_PAGE = 3000  # mentions; a source with more and no title, such as "nytimes.com", is not one page
HEAD_OF_PAGE = 8  # the people among whom a page's opening name is sought

_ADDRESS = r"^[\w+.-]+:\S|^\S+\.\w{2,5}(/|$)|\.(?i:html?|txt|md|wiki|xml)$"
_QUALIFIER = r"\s*\(([^()]*)\)\s*$"


def origins(batch: pl.DataFrame) -> pl.DataFrame:
    """Each ``block`` with its ``source`` and ``title``. A source that is no address serves as a title."""
    source, title = (
        pl.col(name) if name in batch.columns else pl.lit(None, pl.String) for name in ("source", "title")
    )
    article = source.str.extract(r"^https?://[^/]+/+wiki/([^?#%]+)$").str.replace_all("_", " ")
    title = pl.coalesce(title, article, pl.when(~source.str.contains(_ADDRESS)).then(source))
    return batch.select(block="id", source=source, title=title)


def name_parts(names: pl.Series) -> pl.DataFrame:
    """The `PARTS` of each name. A name of one word has no forename; "Henry VIII" is all family."""
    distinct = names.drop_nulls().unique()
    columns = list(zip(*map(_parts, distinct.to_list()), strict=True)) or [()] * len(PARTS)
    parts = pl.DataFrame(dict(zip(PARTS, columns, strict=True)), dict.fromkeys(PARTS, pl.String))
    rows = names.alias("name").to_frame()
    return rows.join(parts.with_columns(name=distinct), on="name", how="left", maintain_order="left").select(
        PARTS
    )


def _parts(name: str) -> tuple[str, str, str | None, str | None, str | None]:
    words, _, suffix, seat = parse_name(name)
    key = name_key(name) if suffix or seat or not words else " ".join(words)
    if len(words) < 2:
        return key, key, None, None, suffix if suffix in GENERATIONS else None
    middle = words[1][0] if len(words) > 2 and words[1] not in PARTICLES else None
    return key, words[-1], words[0], middle, suffix or None


def with_identities(mentions: pl.DataFrame) -> pl.DataFrame:
    """Add each name's parts, and ``fits_title``: whether it may be the name of the page's subject.

    A hyperlink to a fitting article gives the fuller name, so "Kant" may become "Immanuel Kant".
    """
    link = pl.col("link")
    mentions = mentions.with_columns(link=pl.when(~link.str.contains(_ADDRESS), ~pl.col("given")).then(link))
    mentions = mentions.hstack(name_parts(mentions["name"]))
    if mentions["link"].is_not_null().any():
        mentions = mentions.with_columns(link=pl.when(_fits(mentions, "link")).then(link))
        mentions = mentions.with_columns(name_parts(mentions["link"].fill_null(mentions["name"])))
    return mentions.with_columns(fits_title=_fits(mentions, "title"))


def _fits(mentions: pl.DataFrame, column: str) -> pl.Series:
    """Where the name can be a variant of the one in ``column``."""
    other = pl.col(column)
    last_word = pl.col("name").str.split(" ").list.last()
    rows = mentions.select("name", column, near=other.str.contains(last_word, literal=True))
    rows = rows.with_columns(pl.col("near") | (mentions["name"].str.head(4) == other.str.head(4)))
    pairs = rows.filter("near").unique()
    fits = [
        f"{name} ".startswith(f"{full} ") or same_person(name, full) for name, full, _ in pairs.iter_rows()
    ]
    pairs = pairs.with_columns(fits=pl.Series(fits, dtype=pl.Boolean))
    return rows.join(pairs, on=rows.columns, how="left", maintain_order="left")["fits"].fill_null(False)


def document() -> pl.Expr:
    """A number that the blocks of one page share. A block without source or title is a page of its own."""
    page = pl.col("source").hash() ^ pl.col("title").hash(1)
    alone = pl.col("source").is_null() & pl.col("title").is_null()
    return pl.when(alone).then(pl.col("block").hash()).otherwise(page)


def resolve_in_documents(mentions: pl.DataFrame) -> pl.DataFrame:
    """Give the subjects of pages their titles, and lone words the full names that precede them.

    ``mentions`` holds whole documents, sorted by ``order``. Adds ``subject``, ``label`` (the name to
    show) and ``qualifier`` (as in "John Smith (poet)").
    """
    mentions = mentions.join(_subjects(mentions), on="order", how="left", maintain_order="left")
    subject = pl.col("heading").is_not_null()
    untitled = pl.col("title").is_null() | (pl.col("title") == pl.col("source"))
    collection = untitled & ~subject & (pl.len().over("document") > LONGEST_PAGE)
    mentions = mentions.with_columns(
        subject=subject,
        heading=pl.when(~pl.col("given")).then("heading"),
        document=pl.when(collection).then(pl.col("block").hash()).otherwise("document"),
    )
    titled, label = name_parts(mentions["heading"]), pl.coalesce("heading", "link")
    mentions = mentions.with_columns(
        *(
            pl.when(titled["key"].is_not_null()).then(titled[part]).otherwise(part).alias(part)
            for part in PARTS
        ),
        qualifier=pl.coalesce(label, pl.when("given").then("name")).str.extract(_QUALIFIER),
        label=pl.coalesce(label.str.replace(_QUALIFIER, ""), "name"),
    )
    return _complete_lone_words(mentions.drop("heading"))


def _subjects(mentions: pl.DataFrame) -> pl.DataFrame:
    """The ``order`` of the mentions of each page's subject, with the ``heading`` that names them."""
    fits, full, exact = pl.col("fits_title"), pl.col("forename").is_not_null(), pl.col("exact")
    pages = mentions.select(
        "order", "document", "name", "title", "link", "opens", "bio", "fits_title", "facts", *PARTS
    )
    pages = pages.filter(fits.any().over("document"))
    titles = name_parts(pages["title"])
    pages = pages.with_columns(
        exact=pl.col("key") == titles["key"], surname=pl.col("key") == titles["family"]
    )
    # An article may open with a name unlike its title: "Samuel Clemens (1835–1910), known as Mark Twain".
    born = pl.col("facts").list.eval(pl.element().struct.field("type") == "birth_date").list.any()
    opens = pl.col("opens") & (pl.int_range(pl.len()).over("document") < HEAD_OF_PAGE)
    # A title may hold more than a name ("Remembering Ann Lee"), so the text must vouch for all of it.
    spaces = pl.col("title").str.replace(r" (?:of |the |\().*", "").str.count_matches(" ")
    spelt_out = fits & (pl.col("name").str.count_matches(" ") >= spaces)
    by_surname = opens & pl.col("surname") & (spaces == 1) & (pl.col("bio") >= BIOGRAPHICAL)
    vouches = exact | spelt_out | by_surname
    openers = pages.with_columns(
        heading=pl.when(vouches.any().over("document")).then("title").otherwise("name")
    )
    openers = openers.filter(vouches | (fits & full) | (opens & born))
    openers = openers.unique("document", keep="first").select("document", "heading", opening="key")
    headings = name_parts(openers["heading"]).select(pl.all().name.prefix("heading_"))
    pages = pages.join(openers.hstack(headings), on="document")
    known = exact | (pl.col("key") == pl.col("opening"))

    # On John Adams's page, "John Quincy Adams", "John Adams Jr." and whoever is called his father are others.
    stated = pages.filter(known).select("document", "facts").explode("facts").unnest("facts")
    others = stated.filter(pl.col("type") != "known_as").select("document", name="value", other=True).unique()
    pages = pages.join(others, on=["document", "name"], how="left")
    variant = pl.all_horizontal(
        fits & full & pl.col("link").is_null() & pl.col("other").is_null(),
        pl.col("middle").is_null() | pl.col("heading_middle").is_not_null(),
        pl.col("suffix").eq_missing(pl.col("heading_suffix")),
    )
    by_family = pl.col("family") == pl.col("heading_family")
    shared = (full & ~known & ~variant).any().over("document", pl.coalesce("forename", "family"))
    by_forename = pl.col("family").eq_missing(pl.col("heading_forename")) & ~shared
    lone = ~full & pl.col("link").is_null() & (by_family | by_forename)
    return pages.filter(known | variant | lone).select("order", "heading")


def _complete_lone_words(mentions: pl.DataFrame) -> pl.DataFrame:
    taken = [*PARTS, "label", "qualifier", "subject"]
    is_lone = pl.col("forename").is_null() & pl.col("link").is_null() & ~pl.col("subject") & ~pl.col("given")
    lone = mentions.select("document", "order", word="key", lone=is_lone).filter("lone")
    full = mentions.select("document", "order", "block", "bio", *taken).drop_nulls("forename")
    words = pl.concat([full.with_columns(word=part) for part in ("family", "forename")])
    words = words.join(lone, on=["document", "word"], how="semi").sort("order", maintain_order=True)
    # A family name means the person whom the text has been about, not the relative named after them.
    words = words.filter(pl.struct("block", "word").is_first_distinct())
    searches = (
        (words.filter(pl.col("bio") >= BIOGRAPHICAL), "backward"),
        (words, "backward"),
        (words, "forward"),
    )
    found = pl.concat(
        lone.join_asof(
            names,
            on="order",
            by=["document", "word"],
            strategy=cast(Literal["backward", "forward"], direction),
            tolerance=LOOK_BACK,
            check_sortedness=False,
        ).drop_nulls("key")
        for names, direction in searches
    ).unique("order", keep="first")
    new = mentions.select("order").join(found, on="order", how="left", maintain_order="left")
    return mentions.with_columns(
        pl.when(new["key"].is_not_null()).then(new[name]).otherwise(name).alias(name) for name in taken
    )


def with_name_groups(mentions: pl.DataFrame) -> pl.DataFrame:
    """Add ``group``, a number shared by the spellings that may name one person, and ``stray``.

    A stray is a lone word that no title, link or given person shows to be a whole name, as "Voltaire" is.
    It may mean someone else on every page, so its group is its page.
    """
    short = pl.col("forename").replace(SHORT_FORMS)
    names = mentions.select("family", forename=short).drop_nulls().unique().sort("family", "forename")
    forename, following = pl.col("forename"), pl.col("forename").shift(-1)
    # In sorted order, "chris" and "c" stand just before the names that they may abbreviate.
    extends = [
        (pl.col("family").shift(-step) == pl.col("family")) & forename.shift(-step).str.starts_with(forename)
        for step in (1, 2)
    ]
    clipped = names.with_columns(longer=following).filter(extends[0] & ~extends[1].fill_null(False))
    alike = [same_person(f"{short} {family}", f"{long} {family}") for family, short, long in clipped.rows()]
    clipped = clipped.filter(pl.Series(alike, dtype=pl.Boolean))
    spelt = mentions.select("family", forename=short).join(
        clipped, on=["family", "forename"], how="left", maintain_order="left"
    )
    vouched = pl.col("subject") | pl.col("given") | pl.col("link").is_not_null()
    lone = pl.col("forename").is_null()
    whole_names = mentions.select(pl.col("family").filter(lone & vouched).unique())["family"]
    stray = lone & ~pl.col("family").is_in(whole_names.implode())
    within = pl.when(stray).then("document").otherwise(spelt["longer"].fill_null(spelt["forename"]).hash(1))
    return mentions.with_columns(group=pl.col("family").hash() ^ within, stray=stray)
