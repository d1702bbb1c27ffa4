"""Seeds and articles, joined into labelled articles for training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bootstrap.attributes.articles import Article, batches, with_people
from bootstrap.attributes.knowledge import values_of
from bootstrap.corpus.seeds import Seed
from bootstrap.text.names import name_key


def labelled_articles(
    seeds: Sequence[Seed], articles: Iterable[Article] = ()
) -> tuple[list[Article], list[str]]:
    """Articles with their ``attributes``, and the names of the seeds that are left without text.

    An article keeps attributes of its own, or takes those of the one seed with its person's name. A seed
    that no article is about uses its own blocks, less those marked as no part of its biography.
    """
    namesakes = Counter(name_key(seed.person) for seed in seeds)
    waiting = {key: at for at, seed in enumerate(seeds) if namesakes[key := name_key(seed.person)] == 1}
    labelled, used = [], set()
    for article in (article for batch in batches(articles) for article in with_people(batch)):
        keys = [name_key(name) for name in (article.person, article.title) if name]
        at = next((waiting[key] for key in keys if key in waiting), None)
        if at is not None:
            used.add(at)
            attributes = {**article.attributes, **values_of(seeds[at])}
            labelled.append(replace(article, person=seeds[at].person, attributes=attributes))
        elif article.attributes:
            labelled.append(article)
    textless = []
    for seed in (seed for at, seed in enumerate(seeds) if at not in used):
        if own := [block for block in seed.blocks if block.bio is not False]:
            links = tuple(link.target for block in own for link in block.links)
            text = "\n\n".join(block.text for block in own)
            labelled.append(Article(text, seed.person, links=links, attributes=values_of(seed)))
        else:
            textless.append(seed.person)
    return labelled, textless
